#version 450
// Baked lighting: the vertex hands on its stored light, or its place in the lightmap.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/maps_vertex.glsl"

layout(location = 0) in vec3 position;
#ifdef SURFACE
#include "include/surface_vertex.glsl"
layout(location = 1) in vec3 normal;
#endif

#ifndef VERTEX_BAKE
layout(location = 7) in vec2 lightmap_uv;
layout(location = 7) centroid out vec2 v_lightmap_uv;
layout(location = 8) flat out vec3 v_tint;
#else
layout(location = 7) in vec3 front_light;
layout(location = 7) centroid out vec3 v_front_light;
#ifdef BOTH_FACES
layout(location = 8) in vec3 back_light;
layout(location = 8) centroid out vec3 v_back_light;
#endif
#endif

void main() {
    gl_Position = view.clip_from_model * vec4(position, 1.0);
    pass_map_inputs();
#ifdef SURFACE
    pass_surface((view.world_from_model * vec4(position, 1.0)).xyz, normalize(view.normal_matrix * normal));
#endif
#ifndef VERTEX_BAKE
    v_lightmap_uv = lightmap_uv;
    v_tint = material.tint;
#else
    v_front_light = material.tint * front_light;
#ifdef BOTH_FACES
    v_back_light = material.tint * back_light;
#endif
#endif
}
