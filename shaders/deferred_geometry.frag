#version 450
// Deferred shading, first pass: write down what is at each pixel, and light nothing yet.

#include "include/part.glsl"
#include "include/albedo_fragment.glsl"
#include "include/normal_fragment.glsl"
#include "include/octahedron.glsl"

layout(location = 0) out vec4 out_albedo_map;
layout(location = 1) out uvec2 out_surface;

void main() {
    out_albedo_map = vec4(albedo_map(), 1.0);
    out_surface = uvec2(pack_normal(pixel_normal()), material.index);
}
