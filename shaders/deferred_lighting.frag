#version 450
// Deferred shading, second pass: light each pixel once, however often it was drawn over.
// The depth test has already dropped the pixels where nothing was drawn.

#include "include/view.glsl"
#include "include/material.glsl"
#include "include/maps.glsl"
#include "include/gbuffer_maps.glsl"
#include "include/octahedron.glsl"
#ifndef UNLIT
#include "include/lighting.glsl"
#include "include/shadow.glsl"
#endif

layout(constant_id = 12) const bool ONE_MATERIAL = false;

layout(set = 1, binding = 0) uniform sampler2D gbuffer_albedo_occlusion;
layout(set = 1, binding = 1) uniform usampler2D gbuffer_surface;
layout(set = 1, binding = 2) uniform usampler2D gbuffer_maps;
layout(set = 1, binding = 3) uniform sampler2D gbuffer_depth;
layout(set = 1, binding = 4) readonly buffer Parts {
    Material materials[];
};
// With one material no pixel has to look its own up, and a uniform is quicker to read.
layout(set = 1, binding = 5) uniform FirstPart {
    Material first_material;
};

layout(early_fragment_tests) in;
layout(location = 0) in vec2 v_clip;
layout(location = 0) out vec4 out_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(gbuffer_depth, pixel, 0).r;
    uvec2 surface = texelFetch(gbuffer_surface, pixel, 0).xy;
    uvec2 other_maps = pack_maps(NO_MAPS);
#ifdef GBUFFER_MAPS
    other_maps = texelFetch(gbuffer_maps, pixel, 0).xy;
#endif
    Material material = first_material;
    if (!ONE_MATERIAL) {
        // A GPU may also run this for undrawn neighbours of a pixel, whose number is garbage.
        material = materials[min(surface.y, uint(materials.length()) - 1u)];
    }
    material = with_maps(material, unpack_maps(texelFetch(gbuffer_albedo_occlusion, pixel, 0), other_maps));
#ifdef UNLIT
    out_color = vec4(material.tint, 1.0);
#else
    // Undoing the projection gives the position back, so it need not be stored.
    vec4 unprojected = view.world_from_clip * vec4(v_clip, depth, 1.0);
    vec3 position = unprojected.xyz / unprojected.w;
    vec3 normal = unpack_normal(surface.x);
    float unshadowed = unshadowed_share(position, normal, material.bulge);
    out_color = vec4(light_point(material, position, normal, LIGHTS, unshadowed), 1.0);
#endif
}

#ifndef UNLIT
#include "model.glsl"
#endif
