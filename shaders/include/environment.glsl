// Light from a picture of all that is around. src/scene/environment.rs has done the integrals.

// What a white matte surface shows. Ramamoorthi and Hanrahan, "An Efficient Representation for
// Irradiance Environment Maps", 2001.
vec3 irradiance(vec3 n) {
    vec3 sum = lighting.irradiance[0]
        + lighting.irradiance[1] * n.x + lighting.irradiance[2] * n.y + lighting.irradiance[3] * n.z
        + lighting.irradiance[4] * (n.x * n.y) + lighting.irradiance[5] * (n.y * n.z)
        + lighting.irradiance[6] * (n.z * n.x) + lighting.irradiance[7] * (n.x * n.x - n.y * n.y)
        + lighting.irradiance[8] * (3.0 * n.z * n.z - 1.0);
    // So few harmonics dip below 0 opposite a bright sun.
    return max(sum, 0.0);
}

#ifdef REFLECTIONS
// Each mip level is the environment as a rougher mirror shows it.
layout(set = 0, binding = 3) uniform samplerCube environment_map;
const float ROUGHEST_LEVEL = 5.0;

Reflection environment_light(Material material, vec3 normal, vec3 to_eye) {
    float roughness = material.roughness;
    // A rough surface's lobe leans from the mirror direction toward the normal.
    float alpha = roughness * roughness;
    vec3 direction = mix(reflect(-to_eye, normal), normal, alpha * alpha);
    vec3 mirrored = textureLod(environment_map, direction, ROUGHEST_LEVEL * roughness * (2.0 - roughness)).rgb;

    // Schlick's Fresnel term, weaker on a rough surface. One that mirrors nothing has none.
    float x = 1.0 - clamp(dot(normal, to_eye), 0.0, 1.0);
    float grazing = (1.0 - roughness) * x * x * x * x * x;
    vec3 dielectric = min(mix(material.f0, min(50.0 * material.f0, 1.0), grazing), 1.0);
    vec3 metal = mix(material.tint, vec3(1.0), grazing);
    float metalness = METALLIC ? material.metalness : 0.0;
    // What is not mirrored is scattered, so a white surface gives back just what arrives.
    vec3 scattered = (1.0 - metalness) * (1.0 - dielectric);
    return Reflection(scattered * irradiance(normal), mix(dielectric, metal, metalness) * mirrored);
}
#else
// A model with no highlight mirrors nothing, and takes the environment as it takes ambient light.
Reflection environment_light(Material material, vec3 normal, vec3 to_eye) {
    return Reflection(irradiance(normal), vec3(0.0));
}
#endif
