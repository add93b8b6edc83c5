#version 450
// Colours each pixel by how often its shader ran.

layout(set = 0, binding = 0) readonly buffer Counts {
    uint runs[];
};

layout(push_constant) uniform Legend {
    uint quads_across;
    uint lighting_runs; // 1 where a deferred pass lights each drawn pixel once more
    uint colors[8]; // for 0, 1, 2, 3, 4, 5 to 7, 8 to 15, and more
    bool target_encodes;
};

layout(location = 0) out vec4 out_color;

void main() {
    uvec2 quad = uvec2(gl_FragCoord.xy) / 2u;
    uint count = runs[quad.y * quads_across + quad.x];
    count += min(count, lighting_runs);
    uint band = min(count, 5u) + uint(count >= 8u) + uint(count >= 16u);
    vec3 color = unpackUnorm4x8(colors[band]).rgb;
    out_color = vec4(target_encodes ? pow((color + 0.055) / 1.055, vec3(2.4)) : color, 1.0);
}
