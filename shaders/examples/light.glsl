// One Blinn-Phong light, for either stage to call.

layout(push_constant) uniform Constants {
    mat4 clip_from_world;
    vec3 eye;
    float shininess;
    vec3 to_light;
    float ambient;
};

const vec3 BRICK_RED = vec3(0.7, 0.12, 0.05);

vec3 light(vec3 position, vec3 normal, vec3 albedo) {
    float n_dot_l = dot(normal, to_light);
    vec3 halfway = normalize(to_light + normalize(eye - position));
    float highlight = n_dot_l > 0.0 ? pow(max(dot(normal, halfway), 0.0), shininess) : 0.0;
    return albedo * (ambient + max(n_dot_l, 0.0)) + highlight;
}
