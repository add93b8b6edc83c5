#version 450
// No lighting: for unlit materials, and as the baseline that shows what a pass costs before any light.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/maps_vertex.glsl"

layout(location = 0) in vec3 position;

// Per-vertex lighting reads the tint here and not at each pixel, so the baseline must too.
layout(location = 0) flat out vec3 v_tint;

void main() {
    gl_Position = view.clip_from_model * vec4(position, 1.0);
    v_tint = material.tint;
    pass_map_inputs();
}
