#version 450
// Deferred shading, second pass: light each pixel once, however often it was drawn over.
// The depth test has already dropped the pixels where nothing was drawn.

#include "include/view.glsl"
#include "include/material.glsl"
#include "include/octahedron.glsl"
#ifndef UNLIT
#include "include/lighting.glsl"
#endif

layout(constant_id = 2) const bool ONE_MATERIAL = false;

layout(set = 1, binding = 0) uniform sampler2D gbuffer_albedo_map;
layout(set = 1, binding = 1) uniform usampler2D gbuffer_surface;
layout(set = 1, binding = 2) uniform sampler2D gbuffer_depth;
layout(set = 1, binding = 3) readonly buffer Parts {
    Material materials[];
};
// With one material no pixel has to look its own up, and a uniform is quicker to read.
layout(set = 1, binding = 4) uniform FirstPart {
    Material first_material;
};

layout(early_fragment_tests) in;
layout(location = 0) in vec2 v_clip;
layout(location = 0) out vec4 out_color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = texelFetch(gbuffer_depth, pixel, 0).r;
    vec3 map = texelFetch(gbuffer_albedo_map, pixel, 0).rgb;
    uvec2 surface = texelFetch(gbuffer_surface, pixel, 0).xy;
    Material material = first_material;
    if (!ONE_MATERIAL) {
        // A GPU may also run this for undrawn neighbours of a pixel, whose number is garbage.
        material = materials[min(surface.y, uint(materials.length()) - 1u)];
    }
#ifdef UNLIT
    out_color = vec4(material.tint * map, 1.0);
#else
    // Undoing the projection gives the position back, so it need not be stored.
    vec4 position = view.world_from_clip * vec4(v_clip, depth, 1.0);
    Reflection lit = light_point(material, position.xyz / position.w, unpack_normal(surface.x));
    out_color = vec4(material.emission + map * lit.diffuse + lit.specular, 1.0);
#endif
}

#ifndef UNLIT
#include "model.glsl"
#endif
