#version 450
// Lights an object of one colour.

#include "examples/light.glsl"

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec3 v_normal;
layout(location = 2) in vec3 v_albedo;
layout(location = 0) out vec4 out_color;

void main() {
    out_color = vec4(light(v_position, normalize(v_normal), v_albedo), 1.0);
}
