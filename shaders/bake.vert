#version 450
// Baking draws each triangle where it lies in the lightmap. Filtering also reads the texels just
// outside it, and a thin one may cover none, so we draw a rectangle round it with a margin.

#include "include/bake_triangles.glsl"

layout(location = 0) flat out int v_triangle;

const vec2 RECTANGLE[6] = { vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 0), vec2(1, 1), vec2(0, 1) };

void main() {
    v_triangle = gl_VertexIndex / 6;
    vec2 a = texel_of(v_triangle, 0), b = texel_of(v_triangle, 1), c = texel_of(v_triangle, 2);

    // The rectangle lies along the longest edge, so that it is small even for a slanting sliver.
    vec2 edge = distance(a, b) > distance(a, c) ? b - a : c - a;
    edge = distance(b, c) > length(edge) ? c - b : edge;
    vec2 along = length(edge) > 1e-4 ? normalize(edge) : vec2(1.0, 0.0);
    mat2 axes = mat2(along, -along.y, along.x);
    vec2 low = min(a * axes, min(b * axes, c * axes)) - triangles.margin;
    vec2 high = max(a * axes, max(b * axes, c * axes)) + triangles.margin;

    vec2 texel = axes * mix(low, high, RECTANGLE[gl_VertexIndex % 6]);
    gl_Position = vec4(2.0 * texel / triangles.lightmap_size - 1.0, 0.0, 1.0);
}
