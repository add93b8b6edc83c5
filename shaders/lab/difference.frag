#version 450
// How far two pictures are apart, amplified: orange where the second is brighter, blue where it
// is darker.

layout(constant_id = 0) const uint GAIN = 1;

layout(push_constant) uniform Formats {
    bool first_decodes;
    bool second_decodes;
};

layout(set = 0, binding = 0) uniform sampler2D first;
layout(set = 0, binding = 1) uniform sampler2D second;

layout(location = 0) out vec4 out_color;

// The value as it is stored and seen. Reading an sRGB image decodes it, so that is undone.
vec3 stored(sampler2D picture, bool decodes) {
    vec3 value = texelFetch(picture, ivec2(gl_FragCoord.xy), 0).rgb;
    vec3 encoded = mix(1.055 * pow(value, vec3(1.0 / 2.4)) - 0.055, 12.92 * value, lessThan(value, vec3(0.0031308)));
    return round(255.0 * (decodes ? encoded : value)) / 255.0;
}

void main() {
    vec3 change = stored(second, second_decodes) - stored(first, first_decodes);
    float brighter = max(max(change.r, change.g), max(change.b, 0.0));
    float darker = -min(min(change.r, change.g), min(change.b, 0.0));
    out_color = vec4(float(GAIN) * (brighter * vec3(1.0, 0.55, 0.15) + darker * vec3(0.15, 0.55, 1.0)), 1.0);
}
