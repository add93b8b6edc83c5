// @summary The light wraps all the way round, so the dark side keeps its shape.
// @order 2
// @alias wrap

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = dot(surface.normal, to_light);
    return Reflection(vec3(0.5 * n_dot_l + 0.5), vec3(0.0));
}
