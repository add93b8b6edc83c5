// Reads the light that was worked out beforehand, times the material's tint.

#ifdef VERTEX_BAKE
layout(location = 7) centroid in vec3 v_front_light;
#ifdef BOTH_FACES
layout(location = 8) centroid in vec3 v_back_light;
#else
#define v_back_light v_front_light
#endif

vec3 tinted_baked_light(vec3 normal) {
    return gl_FrontFacing ? v_front_light : v_back_light;
}
#else
layout(location = 7) centroid in vec2 v_lightmap_uv;
layout(location = 8) flat in vec3 v_tint;
layout(set = 0, binding = 5) uniform sampler2D first_lightmap;
layout(set = 0, binding = 6) uniform sampler2D second_lightmap;

#ifdef ENCODING
#include "include/encoding_interface.glsl"
#endif

vec3 tinted_baked_light(vec3 normal) {
    // A lightmap has one level: smaller ones would blend the charts into each other.
    vec4 first = textureLod(first_lightmap, v_lightmap_uv, 0.0);
    vec4 second = textureLod(second_lightmap, v_lightmap_uv, 0.0);
#if defined(ENCODING)
    return v_tint * decode_lightmap(Lightmap(first, second, second, normal, length(v_position)));
#elif defined(BOTH_FACES)
    return v_tint * (gl_FrontFacing ? first.rgb : second.rgb);
#else
    return v_tint * first.rgb;
#endif
}
#endif
