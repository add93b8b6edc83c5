#version 450
// Per-pixel lighting: the vertex only hands on what the pixels need. Deferred shading shares it.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/albedo_vertex.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

layout(location = 0) centroid out vec3 v_normal;
#ifdef POSITION
layout(location = 1) centroid out vec3 v_position;
#endif

void main() {
    gl_Position = view.clip_from_model * vec4(position, 1.0);
    v_normal = normalize(view.normal_matrix * normal);
#ifdef POSITION
    v_position = (view.world_from_model * vec4(position, 1.0)).xyz;
#endif
    pass_albedo_map();
}
