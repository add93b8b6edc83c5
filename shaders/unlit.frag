#version 450
// No lighting: the colour is the albedo.

#include "include/part.glsl"
#include "include/maps_fragment.glsl"

layout(location = 0) flat in vec3 v_tint;
layout(location = 0) out vec4 out_color;

void main() {
    Maps maps = read_maps();
    test_alpha(maps);
    out_color = with_alpha(v_tint * maps.albedo, maps);
}
