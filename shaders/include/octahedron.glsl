// A unit vector in 32 bits: project it onto an octahedron, and unfold that into a square.
// Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors", 2014.

vec2 fold_octahedron(vec2 point) {
    return (1.0 - abs(point.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(point, vec2(0.0)));
}

uint pack_normal(vec3 normal) {
    vec2 point = normal.xy / dot(abs(normal), vec3(1.0));
    return packSnorm2x16(normal.z < 0.0 ? fold_octahedron(point) : point);
}

vec3 unpack_normal(uint bits) {
    vec2 point = unpackSnorm2x16(bits);
    float z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3(z < 0.0 ? fold_octahedron(point) : point, z));
}
