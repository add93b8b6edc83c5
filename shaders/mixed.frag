#version 450
// Mixed lighting: the first lights are done here, per pixel, and added to what the vertices found.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/maps_fragment.glsl"
#include "include/surface_fragment.glsl"
#include "include/lighting.glsl"
#include "include/shadow.glsl"
#include "include/gouraud_fragment.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    Maps maps = read_maps();
    vec3 normal = pixel_normal();
    test_alpha(maps);
    float unshadowed = unshadowed_share(v_position, mesh_normal(), material.bulge);
    vec3 color = light_point(with_maps(material, maps), v_position, normal, PIXEL_LIGHTS, unshadowed);
    out_color = with_alpha(color + blended_light(MAIN_SLOT, maps), maps);
}

// One file of shaders/models/, or yours. It comes last, so that its macros cannot touch our code.
#include "model.glsl"
