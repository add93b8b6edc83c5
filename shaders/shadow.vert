#version 450
// The shadow pass: the mesh as the light sees it. Only depth is written, so an opaque part needs no
// fragment shader at all.

#include "include/part.glsl"
#include "include/maps_vertex.glsl"

layout(push_constant) uniform ShadowView {
    mat4 clip_from_model;
};

layout(location = 0) in vec3 position;

void main() {
    gl_Position = clip_from_model * vec4(position, 1.0);
    pass_map_inputs();
}
