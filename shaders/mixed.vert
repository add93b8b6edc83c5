#version 450
// Mixed lighting, as engines do it: the lesser lights are done here, per vertex.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/maps_vertex.glsl"
#include "include/surface_vertex.glsl"
#include "include/lighting.glsl"
#include "include/gouraud_vertex.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

void main() {
    gl_Position = view.clip_from_model * vec4(position, 1.0);
    vec3 world_position = (view.world_from_model * vec4(position, 1.0)).xyz;
    vec3 world_normal = normalize(view.normal_matrix * normal);
    pass_surface(world_position, world_normal);
    pass_map_inputs();
    pass_light(MAIN_SLOT, world_position, world_normal, Share(PIXEL_LIGHTS, LIGHTS, false, false));
}

// One file of shaders/models/, or yours. It comes last, so that its macros cannot touch our code.
#include "model.glsl"
