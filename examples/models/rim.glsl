// @summary Lambert, with a glow along the outline where the light catches it.
// @custom 3,1.5,0,0
// custom.x: how tightly the glow hugs the outline. custom.y: its strength.

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float n_dot_l = dot(surface.normal, to_light);
    // The floor is not 0, because pow(0, 0) is undefined.
    float edge = clamp(1.0 - dot(surface.normal, to_eye), 1e-6, 1.0);
    float rim = pow(edge, surface.custom.x) * smoothstep(-0.6, 0.4, n_dot_l);
    return Reflection(vec3(max(n_dot_l, 0.0)), surface.specular * surface.custom.y * rim);
}
