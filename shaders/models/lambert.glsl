// @summary A matte surface: brightness follows the cosine of the angle to the light.
// @order 1
// Lambert, "Photometria", 1760.

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = dot(surface.normal, to_light);
    return Reflection(vec3(max(n_dot_l, 0.0)), vec3(0.0));
}
