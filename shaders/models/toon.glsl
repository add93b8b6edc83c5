// @summary The angle to the light picks a colour from a painted ramp.
// @order 3

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = dot(surface.normal, to_light);
    return Reflection(ramp(0.5 * n_dot_l + 0.5), vec3(0.0));
}
