#version 450
// Per-vertex (Gouraud) lighting: light each vertex, and let the rasterizer blend the colours.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/albedo_vertex.glsl"
#include "include/lighting.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

// A vertex cannot know which side of its triangle will be seen, so with BOTH_FACES it lights two.
#ifdef BOTH_FACES
const int SIDES = 2;
#else
const int SIDES = 1;
#endif

layout(location = 0) centroid out vec3 v_light[SIDES];
#ifdef HIGHLIGHT
// Kept apart only where there is both a highlight and a map that must not tint it.
layout(location = 2) centroid out vec3 v_highlight[SIDES];
#endif

void light_side(int side, vec3 world_position, vec3 world_normal) {
    Reflection lit = light_point(material, world_position, world_normal);
#if defined(HIGHLIGHT)
    v_light[side] = lit.diffuse;
    v_highlight[side] = lit.specular;
#elif defined(TEXTURED) || defined(COLORED)
    v_light[side] = lit.diffuse;
#else
    v_light[side] = material.emission + lit.diffuse + lit.specular;
#endif
}

void main() {
    gl_Position = view.clip_from_model * vec4(position, 1.0);
    vec3 world_position = (view.world_from_model * vec4(position, 1.0)).xyz;
    vec3 world_normal = normalize(view.normal_matrix * normal);
    light_side(0, world_position, world_normal);
#ifdef BOTH_FACES
    light_side(1, world_position, -world_normal);
#endif
    pass_albedo_map();
}

// One file of shaders/models/, or yours. It comes last, so that its macros cannot touch our code.
#include "model.glsl"
