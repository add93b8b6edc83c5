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
};
