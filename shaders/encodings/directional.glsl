// The second image says where most of the light comes from, so a normal map still shows.

vec3 decode_lightmap(Lightmap lightmap) {
    vec4 direction = lightmap.second_data;
    float half_lambert = dot(lightmap.normal, direction.xyz - 0.5) + 0.5;
    // W is that same term for the mesh's own normal, which then gets just what was baked.
    return lightmap.first_color.rgb * half_lambert / max(direction.w, 0.0001);
}
