#version 450
// Per-pixel (Phong) lighting: the rasterizer blends the normals, and each pixel is lit.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/maps_fragment.glsl"
#include "include/surface_fragment.glsl"
#include "include/lighting.glsl"
#include "include/shadow.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    Maps maps = read_maps();
    vec3 normal = pixel_normal();
    test_alpha(maps);
    float unshadowed = unshadowed_share(v_position, mesh_normal(), material.bulge);
    vec3 color = light_point(with_maps(material, maps), v_position, normal, LIGHTS, unshadowed);
    // Linear light: an sRGB attachment clamps and encodes it as it is written.
    out_color = with_alpha(color, maps);
}

// One file of shaders/models/, or yours. It comes last, so that its macros cannot touch our code.
#include "model.glsl"
