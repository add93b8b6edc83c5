#version 450
// Per-pixel lighting: the vertex only hands on what the pixels need. Deferred shading shares it.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/maps_vertex.glsl"
#include "include/surface_vertex.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

void main() {
    gl_Position = view.clip_from_model * vec4(position, 1.0);
    vec3 world_position = (view.world_from_model * vec4(position, 1.0)).xyz;
    vec3 world_normal = normalize(view.normal_matrix * normal);
    pass_surface(world_position, world_normal);
    pass_map_inputs();
}
