#version 450
// Deferred shading, first pass: write down what is at each pixel, and light nothing yet.

#include "include/part.glsl"
#include "include/maps_fragment.glsl"
#include "include/surface_fragment.glsl"
#include "include/octahedron.glsl"

layout(location = 0) out vec4 out_albedo_occlusion;
layout(location = 1) out uvec2 out_surface;
#ifdef GBUFFER_MAPS
#include "include/gbuffer_maps.glsl"
layout(location = 2) out uvec2 out_maps;
#endif

void main() {
    Maps maps = read_maps();
    vec3 normal = pixel_normal();
    test_alpha(maps);
    out_albedo_occlusion = vec4(maps.albedo, maps.occlusion);
    out_surface = uvec2(pack_normal(normal), material.index);
#ifdef GBUFFER_MAPS
    out_maps = pack_maps(maps);
#endif
}
