Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = dot(surface.normal, to_light);
    return Reflection(vec3(mix(max(n_dot_l, 0.0), 1.0, surface.custom.x)), vec3(0.0));
}
