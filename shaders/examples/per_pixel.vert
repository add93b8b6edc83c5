#version 450
// Hands the position and the normal on, for per_pixel.frag to light.

#include "examples/light.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 v_position;
layout(location = 1) out vec3 v_normal;

void main() {
    gl_Position = clip_from_world * vec4(position, 1.0);
    v_position = position;
    v_normal = normal;
}
