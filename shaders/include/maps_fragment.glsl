// Reads the maps that a variant has. Every stage does this per pixel.

#include "include/maps.glsl"

#ifdef UVS
#include "include/map_coordinates.glsl"
layout(set = 1, binding = 1) uniform sampler2D albedo_texture;
layout(set = 2, binding = 1) uniform sampler2D roughness_texture;
layout(set = 2, binding = 2) uniform sampler2D specular_texture;
layout(set = 2, binding = 3) uniform sampler2D emission_texture;
layout(set = 2, binding = 4) uniform sampler2D occlusion_texture;
#endif
#ifdef COLORED
layout(location = 3) centroid in vec3 v_color;
#endif
#ifdef VERTEX_ALPHA
layout(location = 6) centroid in float v_alpha;
#endif

Maps read_maps() {
    Maps maps = NO_MAPS;
#ifdef TEXTURED
    vec4 texel = texture(albedo_texture, uv_of(ALBEDO));
    maps.albedo = texel.rgb;
    maps.alpha = texel.a;
#endif
#ifdef COLORED
    maps.albedo *= v_color;
#endif
#ifdef VERTEX_ALPHA
    maps.alpha *= v_alpha;
#endif
#ifdef ROUGHNESS_MAP
    vec2 both = texture(roughness_texture, uv_of(ROUGHNESS)).gb;
    maps.roughness = both.x;
    maps.metalness = both.y;
#endif
#ifdef SPECULAR_MAP
    maps.specular = texture(specular_texture, uv_of(SPECULAR)).rgb;
#endif
#ifdef EMISSION_MAP
    maps.emission = texture(emission_texture, uv_of(EMISSION)).rgb;
#endif
#ifdef OCCLUSION_MAP
    maps.occlusion = texture(occlusion_texture, uv_of(OCCLUSION)).r;
#endif
    return maps;
}

// Discards the pixel where a mask has a hole. Call it after every texture() call, since those
// choose their mip level by looking at the neighbouring pixels.
void test_alpha(Maps maps) {
#ifdef ALPHA_MASK
    if (material.opacity * maps.alpha < material.alpha_cutoff) {
        discard;
    }
#endif
}

// What to write to the attachment, whose blending expects the colour times its alpha.
vec4 with_alpha(vec3 color, Maps maps) {
#ifdef ALPHA_BLEND
    return vec4(color, 1.0) * (material.opacity * maps.alpha);
#else
    return vec4(color, 1.0);
#endif
}
