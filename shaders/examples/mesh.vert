#version 450
// Places a mesh's vertex, and colours it by its normal.

layout(push_constant) uniform Constants {
    mat4 clip_from_world;
};

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 v_color;

void main() {
    gl_Position = clip_from_world * vec4(position, 1.0);
    v_color = 0.5 * normal + 0.5;
}
