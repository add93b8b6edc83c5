#version 450
// No lighting: the colour is the albedo.

#include "include/albedo_fragment.glsl"

layout(location = 0) flat in vec3 v_tint;
layout(location = 0) out vec4 out_color;

void main() {
    out_color = vec4(v_tint * albedo_map(), 1.0);
}
