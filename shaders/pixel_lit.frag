#version 450
// Per-pixel (Phong) lighting: the rasterizer blends the normals, and each pixel is lit.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/albedo_fragment.glsl"
#include "include/normal_fragment.glsl"
#include "include/lighting.glsl"

#ifdef POSITION
layout(location = 1) centroid in vec3 v_position;
#else
// Only point lights and models that look at the eye need to know where the pixel is.
const vec3 v_position = vec3(0.0);
#endif

layout(location = 0) out vec4 out_color;

void main() {
    Reflection lit = light_point(material, v_position, pixel_normal());
    // Linear light: an sRGB attachment clamps and encodes it as it is written.
    out_color = vec4(material.emission + albedo_map() * lit.diffuse + lit.specular, 1.0);
}

// One file of shaders/models/, or yours. It comes last, so that its macros cannot touch our code.
#include "model.glsl"
