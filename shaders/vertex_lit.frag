#version 450
// Per-vertex lighting: the light is already known, and the pixel only applies its maps.

#include "include/part.glsl"
#include "include/maps_fragment.glsl"
#include "include/gouraud_fragment.glsl"
#ifdef SHADOW_SLOT
#include "include/surface_fragment.glsl"
#include "include/lights.glsl"
#include "include/shadow.glsl"
#endif

layout(location = 0) out vec4 out_color;

void main() {
    Maps maps = read_maps();
    test_alpha(maps);
    vec3 color = blended_light(MAIN_SLOT, maps);
#ifdef PIXEL_EMISSION
    color += emitted(with_maps(material, maps));
#endif
#ifdef OCCLUSION_SLOT
    color += blended_light(INDIRECT_SLOT, maps) * with_maps(material, maps).occlusion;
#endif
#ifdef SHADOW_SLOT
    color += blended_light(SHADOWED_SLOT, maps) * unshadowed_share(v_position, mesh_normal(), material.bulge);
#endif
    out_color = with_alpha(color, maps);
}
