// @summary A highlight where the normal lies halfway between the light and the eye.
// @order 5
// @shininess 48
// Blinn, "Models of Light Reflection for Computer Synthesized Pictures", 1977.

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = dot(surface.normal, to_light);
    // `highp` keeps this in 32 bits under --precision half: an error in its length is raised to the power too.
    highp vec3 sum = to_light + to_eye;
    // Not normalize(): the sum is zero when the light is opposite the eye.
    vec3 halfway = sum * inversesqrt(max(dot(sum, sum), 1e-20));
    float cosine = dot(surface.normal, halfway);
    // pow(cosine, shininess), as a GPU computes it. With the floor it needs none of pow()'s checks for 0.
    float highlight = exp2(surface.shininess * log2(max(cosine, 1e-37)));
    highlight = n_dot_l > 0.0 ? highlight : 0.0;
    return Reflection(vec3(max(n_dot_l, 0.0)), surface.specular * highlight);
}
