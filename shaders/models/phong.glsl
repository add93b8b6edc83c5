// @summary A highlight where the light's mirror image points at the eye.
// @order 4
// @shininess 30
// Phong, "Illumination for Computer Generated Pictures", 1975.

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = dot(surface.normal, to_light);
    vec3 mirrored = reflect(-to_light, surface.normal);
    float cosine = dot(mirrored, to_eye);
    // pow() is undefined for a negative base, and for 0 to the power 0.
    float highlight = cosine > 0.0 ? pow(cosine, surface.shininess) : float(surface.shininess == 0.0);
    highlight = n_dot_l > 0.0 ? highlight : 0.0;
    return Reflection(vec3(max(n_dot_l, 0.0)), surface.specular * highlight);
}
