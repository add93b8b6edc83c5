// What a material's maps hold at one pixel. Each value multiplies the material's own.

struct Maps {
    vec3 albedo;
    float alpha;
    vec3 specular;
    float roughness;
    vec3 emission;
    float metalness;
    float occlusion;
};

const Maps NO_MAPS = Maps(vec3(1.0), 1.0, vec3(1.0), 1.0, vec3(1.0), 1.0, 1.0);

Material with_maps(Material material, Maps maps) {
    material.tint *= maps.albedo;
    material.specular *= maps.specular;
    material.f0 *= maps.specular;
    material.emission *= maps.emission;
#ifdef ROUGHNESS_MAP
    material.metalness *= maps.metalness;
    material.roughness *= maps.roughness;
    // The Phong exponent whose highlight is as wide as GGX's. Walter et al., 2007.
    float alpha = max(material.roughness * material.roughness, 1e-4);
    vec2 range = material.shininess_range;
    material.shininess = clamp(2.0 / (alpha * alpha) - 2.0, range.x, range.y);
#endif
#ifdef OCCLUSION_MAP
    material.occlusion *= mix(1.0, maps.occlusion, material.occlusion_strength);
#endif
    return material;
}
