#version 450
// No lighting: the baseline that shows what a pass costs before any light.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/albedo_vertex.glsl"

layout(location = 0) in vec3 position;

void main() {
    gl_Position = view.clip_from_model * vec4(position, 1.0);
    pass_albedo_map();
}
