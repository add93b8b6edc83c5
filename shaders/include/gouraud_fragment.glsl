// The vertices' light, as the rasterizer has blended it.

#define VARYING in
#include "include/gouraud.glsl"

#ifdef BOTH_FACES
#define SEEN(light, slot) (gl_FrontFacing ? light[2 * slot] : light[2 * slot + 1])
#else
#define SEEN(light, slot) light[slot]
#endif

vec3 blended_light(int slot, Maps maps) {
    vec3 color = maps.albedo * SEEN(v_light, slot);
#ifdef HIGHLIGHT
    color += SEEN(v_highlight, slot);
#endif
    return color;
}
