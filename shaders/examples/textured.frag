#version 450
// Lights an object whose colour comes from a texture.

#include "examples/light.glsl"

layout(set = 1, binding = 0) uniform sampler2D albedo_map;

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec3 v_normal;
layout(location = 2) in vec3 v_albedo;
layout(location = 3) in vec2 v_uv;
layout(location = 0) out vec4 out_color;

void main() {
    vec3 albedo = v_albedo * texture(albedo_map, v_uv).rgb;
    out_color = vec4(light(v_position, normalize(v_normal), albedo), 1.0);
}
