// The first image has all the light, for far away. The second has only the indirect light, for
// near the camera, where an engine adds the direct light as it draws.

vec3 decode_lightmap(Lightmap lightmap) {
    const float NEAR = 2.0, FAR = 4.0;
    float fade = clamp((lightmap.eye_distance - NEAR) / (FAR - NEAR), 0.0, 1.0);
    return mix(lightmap.second_color.rgb, lightmap.first_color.rgb, fade);
}
