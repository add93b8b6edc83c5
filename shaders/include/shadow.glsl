// Whether the first directional light reaches a point. src/render/shadow.rs draws the map.

#ifdef SHADOWS
layout(set = 0, binding = 4) uniform sampler2DShadow shadow_map;

// From 0 in full shadow to 1 in full light.
float unshadowed_share(vec3 position, vec3 normal, float bulge) {
    // A texel holds one depth for a patch that slopes, so a surface would shadow itself in stripes
    // ("acne") unless we look from a little above it. Where the light grazes a coarse mesh, the
    // triangles would shadow each other too, so there we look from the curved surface.
    float grazing = clamp(2.0 - 4.0 * dot(normal, lights.sources[0].vector), 0.0, 1.0);
    position += normal * (lighting.shadow_offset + grazing * bulge * lighting.mesh_scale);
    vec3 place = (lighting.shadow_from_world * vec4(position, 1.0)).xyz;
    // Each lookup compares four texels and blends the answers. Four lookups soften the edge further.
    return 0.25 * (textureLodOffset(shadow_map, place, 0.0, ivec2(0, 0))
        + textureLodOffset(shadow_map, place, 0.0, ivec2(1, 0))
        + textureLodOffset(shadow_map, place, 0.0, ivec2(0, 1))
        + textureLodOffset(shadow_map, place, 0.0, ivec2(1, 1)));
}
#else
float unshadowed_share(vec3 position, vec3 normal, float bulge) {
    return 1.0;
}
#endif
