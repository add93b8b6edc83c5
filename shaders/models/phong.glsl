// @summary A highlight where the light's mirror image points at the eye.
// @order 4
// @shininess 30
// Phong, "Illumination for Computer Generated Pictures", 1975.

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = dot(surface.normal, to_light);
    vec3 mirrored = 2.0 * n_dot_l * surface.normal - to_light;
    float cosine = dot(mirrored, to_eye);
    // pow(cosine, shininess), as a GPU computes it. With the floor it needs none of pow()'s checks for 0.
    float highlight = exp2(surface.shininess * log2(max(cosine, 1e-37)));
    highlight = n_dot_l > 0.0 ? highlight : 0.0;
    return Reflection(vec3(max(n_dot_l, 0.0)), surface.specular * highlight);
}
