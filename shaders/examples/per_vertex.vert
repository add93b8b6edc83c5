#version 450
// Lights the vertex. color.frag only shows the blend.

#include "examples/light.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 v_color;

void main() {
    gl_Position = clip_from_world * vec4(position, 1.0);
    v_color = light(position, normal, BRICK_RED);
}
