#version 450
// Lights an object only where the shadow map says that the sun can see it.

#include "examples/light.glsl"

layout(set = 1, binding = 0) uniform Sun {
    mat4 sun_clip_from_world;
};
layout(set = 1, binding = 1) uniform sampler2DShadow shadow_map;

layout(location = 0) in vec3 v_position;
layout(location = 1) in vec3 v_normal;
layout(location = 2) in vec3 v_albedo;
layout(location = 0) out vec4 out_color;

// How much of the sun reaches a point, from 0 to 1.
float sunlight(vec3 position) {
    vec3 seen = (sun_clip_from_world * vec4(position, 1.0)).xyz;
    if (abs(seen.x) > 1.0 || abs(seen.y) > 1.0) {
        return 1.0;
    }
    vec2 uv = 0.5 * seen.xy + 0.5;
    vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
    float sum = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            sum += texture(shadow_map, vec3(uv + texel * vec2(x, y), seen.z));
        }
    }
    return sum / 9.0;
}

void main() {
    vec3 lit = light(v_position, normalize(v_normal), v_albedo);
    out_color = vec4(mix(v_albedo * ambient, lit, sunlight(v_position)), 1.0);
}
