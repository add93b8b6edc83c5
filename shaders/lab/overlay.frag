#version 450
// egui's colours are already encoded and premultiplied, and are blended as they are.

layout(constant_id = 0) const bool TARGET_ENCODES = false;

layout(set = 0, binding = 0) uniform sampler2D image;

layout(location = 0) in vec2 v_uv;
layout(location = 1) in vec4 v_color;
layout(location = 0) out vec4 out_color;

void main() {
    out_color = v_color * texture(image, v_uv);
    if (TARGET_ENCODES) {
        vec3 srgb = out_color.rgb;
        out_color.rgb = mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
    }
}
