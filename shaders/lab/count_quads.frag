#version 450
// Counts the runs of a fragment shader. A GPU shades pixels in 2x2 quads, so that each can take
// derivatives from its neighbours. The lanes outside the triangle run too, as helpers.

// Hidden pixels are dropped first, as they are before a lighting shader.
layout(early_fragment_tests) in;

layout(set = 1, binding = 0) buffer Counts {
    uint runs[]; // one for each quad of the picture, and then one for each part of the mesh
};

layout(push_constant) uniform Places {
    uint quads_across;
    uint part_total;
};

void main() {
    // Each real lane has a bit of its own, and derivatives add up those of the whole quad.
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uint own_bit = 1u << ((pixel.x & 1u) + 2u * (pixel.y & 1u));
    vec2 toward_neighbour = 1.0 - 2.0 * vec2(pixel & 1u);
    float bits = gl_HelperInvocation ? 0.0 : float(own_bit);
    bits = 2.0 * bits + toward_neighbour.x * dFdxFine(bits);
    bits = 2.0 * bits + toward_neighbour.y * dFdyFine(bits);

    // The first real lane counts the quad. A helper's writes have no effect.
    if ((uint(bits) & (own_bit - 1u)) == 0u) {
        atomicAdd(runs[pixel.y / 2u * quads_across + pixel.x / 2u], 1u);
        atomicAdd(runs[part_total], 1u);
    }
}
