// @summary Technical illustration: shape is shown by hue, from cool to warm, and nothing is black.
// @custom 0.3,0.25,0,0
// Gooch et al., 1998. custom.x: the blue of the cool side. custom.y: the yellow of the warm side.

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    float warmth = 0.5 * dot(surface.normal, to_light) + 0.5;
    vec3 cool = vec3(0.0, 0.0, surface.custom.x);
    vec3 warm = vec3(surface.custom.y, surface.custom.y, 0.0);
    // The tones go in the specular term, which the albedo does not tint.
    return Reflection(vec3(mix(0.1, 0.6, warmth)), mix(cool, warm, warmth));
}
