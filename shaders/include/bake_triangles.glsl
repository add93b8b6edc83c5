// The triangles that are being baked. src/render/bake.rs has the same struct in Rust.

struct Corner {
    vec3 position;
    float u; // where it lies in the lightmap, in texels
    vec3 normal;
    float v;
};

layout(set = 2, binding = 0) readonly buffer Triangles {
    vec2 lightmap_size;
    // How many texels beyond its edges a triangle fills.
    float margin;
    Corner corners[];
} triangles;

vec2 texel_of(int triangle, int corner) {
    return vec2(triangles.corners[3 * triangle + corner].u, triangles.corners[3 * triangle + corner].v);
}

float cross_2d(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}
