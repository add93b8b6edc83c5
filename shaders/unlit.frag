#version 450

#include "include/part.glsl"
#include "include/albedo_fragment.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    out_color = vec4(material.tint * albedo_map(), 1.0);
}
