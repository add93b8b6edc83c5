#version 450

layout(push_constant) uniform Transforms {
    mat4 clip_from_world;
    mat4 world_from_model;
};

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 v_position;
layout(location = 1) out vec3 v_normal;
layout(location = 2) out vec2 v_uv;

void main() {
    vec4 world = world_from_model * vec4(position, 1.0);
    gl_Position = clip_from_world * world;
    v_position = world.xyz;
    v_normal = mat3(world_from_model) * normal;
    v_uv = uv;
}
