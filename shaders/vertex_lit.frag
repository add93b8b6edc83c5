#version 450
// Per-vertex lighting: the light is already known, and the pixel only applies the albedo map.

#include "include/part.glsl"
#include "include/albedo_fragment.glsl"

#ifdef BOTH_FACES
const int SIDES = 2;
#define SEEN(sides) (gl_FrontFacing ? sides[0] : sides[1])
#else
const int SIDES = 1;
#define SEEN(sides) sides[0]
#endif

layout(location = 0) centroid in vec3 v_light[SIDES];
#ifdef HIGHLIGHT
layout(location = 2) centroid in vec3 v_highlight[SIDES];
#endif

layout(location = 0) out vec4 out_color;

void main() {
    vec3 color = SEEN(v_light);
#if defined(TEXTURED) || defined(COLORED)
    color = material.emission + albedo_map() * color;
#endif
#ifdef HIGHLIGHT
    color += SEEN(v_highlight);
#endif
    out_color = vec4(color, 1.0);
}
