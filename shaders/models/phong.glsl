// @summary A highlight where the light's mirror image points at the eye.
// @order 4
// @shininess 30
// Phong, "Illumination for Computer Generated Pictures", 1975.

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = dot(surface.normal, to_light);
    vec3 mirrored = reflect(-to_light, surface.normal);
    // The floor is not 0, because pow(0, 0) is undefined.
    float highlight = pow(max(dot(mirrored, to_eye), 1e-37), surface.shininess);
    highlight = n_dot_l > 0.0 ? highlight : 0.0;
    return Reflection(vec3(max(n_dot_l, 0.0)), surface.specular * highlight);
}
