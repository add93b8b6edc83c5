// How a surface looks. src/render/uniforms.rs has the same struct in Rust.

struct Material {
    vec3 tint;
    float shininess;
    vec3 specular;
    float roughness;
    vec3 emission;
    uint index;
    vec4 custom;
    vec2 tiling;
    vec2 offset;
    vec3 f0; // how much of an environment it mirrors head-on, where it is not a metal
    float metalness;
    vec2 normal_scale;
    vec2 shininess_range; // the least and the most that a roughness map can make it
    float opacity;
    float alpha_cutoff;
    float occlusion;
    float occlusion_strength;
    vec3 ambient; // the scene's, kept here so that a plain pixel reads one buffer and no more
    float bulge; // how far the smooth surface that the normals describe stands out from the triangles
};

// Where these are false, the driver drops the arithmetic for an emission of 0, a metalness of 0
// and an occlusion of 1.
layout(constant_id = 6) const bool EMISSIVE = false;
layout(constant_id = 7) const bool METALLIC = false;
layout(constant_id = 8) const bool OCCLUDED = false;
// And where this is true, it drops the multiplications by 1.
layout(constant_id = 13) const bool WHITE_SPECULAR = false;

vec3 emitted(Material material) {
    return EMISSIVE ? material.emission : vec3(0.0);
}
