// The light as it is stored. An .exr or .hdr file can hold more than white.

vec3 decode_lightmap(Lightmap lightmap) {
    return lightmap.first_color.rgb;
}
