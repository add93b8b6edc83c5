#version 450
// Per-vertex (Gouraud) lighting: light each vertex, and let the rasterizer blend the colours.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/maps_vertex.glsl"
#include "include/lighting.glsl"
#include "include/gouraud_vertex.glsl"
#ifdef SHADOW_SLOT
#include "include/surface_vertex.glsl"
#endif

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

void main() {
    gl_Position = view.clip_from_model * vec4(position, 1.0);
    vec3 world_position = (view.world_from_model * vec4(position, 1.0)).xyz;
    vec3 world_normal = normalize(view.normal_matrix * normal);
    pass_map_inputs();

    // All the light is summed here, but for what a map or a shadow must dim at each pixel.
    Share rest = Share(0, LIGHTS, true, true);
#ifdef PIXEL_EMISSION
    rest.emission = false;
#endif
#ifdef OCCLUSION_SLOT
    pass_light(INDIRECT_SLOT, world_position, world_normal, Share(0, 0, true, false));
    rest.indirect = false;
#endif
#ifdef SHADOW_SLOT
    pass_light(SHADOWED_SLOT, world_position, world_normal, Share(0, 1, false, false));
    pass_surface(world_position, world_normal);
    rest.first = 1;
#endif
    pass_light(MAIN_SLOT, world_position, world_normal, rest);
}

// One file of shaders/models/, or yours. It comes last, so that its macros cannot touch our code.
#include "model.glsl"
