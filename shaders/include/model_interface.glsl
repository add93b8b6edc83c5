// What a lighting model is given, and what it returns. All directions are unit vectors.

#ifdef HALF
// Marks the model's arithmetic, which src/shader/half.rs then turns to 16 bits.
precision mediump float;
#endif

struct Surface {
    vec3 normal;
    vec3 specular;
    float shininess;
    float roughness;
    vec4 custom;
};

// The shares of one light that reach the eye. Only `diffuse` is multiplied by the albedo.
struct Reflection {
    vec3 diffuse;
    vec3 specular;
};

layout(set = 0, binding = 1) uniform sampler2D ramp_texture;

// The toon ramp, from 0 at its left to 1 at its right. A vertex has no neighbouring pixels to
// choose a mip level from, so the level is given.
vec3 ramp(float t) {
    return textureLod(ramp_texture, vec2(t, 0.5), 0.0).rgb;
}

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye);

precision highp float;
