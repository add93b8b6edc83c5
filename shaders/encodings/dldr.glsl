// Double low dynamic range: an 8-bit image at half its brightness, so that it can hold twice white.

vec3 decode_lightmap(Lightmap lightmap) {
    // Doubling an sRGB value multiplies the light by 2^2.2.
    return (GAMMA_SPACE ? 2.0 : 4.59) * lightmap.first_color.rgb;
}
