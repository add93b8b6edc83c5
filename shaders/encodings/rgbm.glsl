// RGB and a multiplier: alpha scales the colour by up to 5, so dark and bright texels both keep 8 bits.

vec3 decode_lightmap(Lightmap lightmap) {
    // The multiplier is meant for sRGB values, and the sampler has decoded only the colour.
    float multiplier = 5.0 * lightmap.first_color.a;
    return (GAMMA_SPACE ? multiplier : pow(multiplier, 2.2)) * lightmap.first_color.rgb;
}
