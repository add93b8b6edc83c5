// @summary The normal as a colour: red is right, green is up and blue is forward.

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    // Squared, so that it still looks even after the sRGB encoding.
    vec3 color = 0.5 * surface.normal + 0.5;
    return Reflection(vec3(0.0), color * color);
}
