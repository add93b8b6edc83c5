#version 450

layout(constant_id = 0) const bool SHINY = false;

layout(set = 0, binding = 0) uniform Lighting {
    vec3 eye;
    float shininess;
    vec3 to_light;
    float ambient;
};
layout(set = 0, binding = 1) uniform sampler2D albedo_map;

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec3 v_normal;
layout(location = 2) in vec2 v_uv;

layout(location = 0) out vec4 out_color;

void main() {
    vec3 albedo = texture(albedo_map, v_uv).rgb;
    vec3 normal = normalize(v_normal);
    float n_dot_l = max(dot(normal, to_light), 0.0);
    vec3 color = albedo * (ambient + n_dot_l);
    if (SHINY) {
        vec3 halfway = normalize(to_light + normalize(eye - v_position));
        color += 0.7 * n_dot_l * pow(max(dot(normal, halfway), 0.0), shininess);
    }
    out_color = vec4(color, 1.0);
}
