#version 450
// Lights the pixel. A blend of unit normals is shorter than 1, so it is normalized again.

#include "examples/light.glsl"

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec3 v_normal;
layout(location = 0) out vec4 out_color;

void main() {
    out_color = vec4(light(v_position, normalize(v_normal), BRICK_RED), 1.0);
}
