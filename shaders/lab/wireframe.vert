#version 450
// Places the mesh for the wireframe, which needs no material.

#include "include/view.glsl"

layout(location = 0) in vec3 position;

void main() {
    gl_Position = view.clip_from_model * vec4(position, 1.0);
}
