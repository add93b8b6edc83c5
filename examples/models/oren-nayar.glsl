// @summary Rough and matte, like clay or the moon: flatter than Lambert, and brighter toward the light.
// @roughness 0.6
// The qualitative model of Oren and Nayar, 1994. The roughness is the facets' spread in radians.

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = max(dot(surface.normal, to_light), 0.0);
    float n_dot_v = max(dot(surface.normal, to_eye), 0.0);
    float variance = surface.roughness * surface.roughness;
    float level = 1.0 - 0.5 * variance / (variance + 0.33);
    float backscatter = 0.45 * variance / (variance + 0.09);
    // The paper's cos(phi) sin(alpha) tan(beta), without the angles.
    float same_side = max(dot(to_light, to_eye) - n_dot_l * n_dot_v, 0.0) / max(max(n_dot_l, n_dot_v), 1e-6);
    return Reflection(vec3(n_dot_l * (level + backscatter * same_side)), vec3(0.0));
}
