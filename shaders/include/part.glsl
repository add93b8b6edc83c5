// The material of the part being drawn.

#include "include/material.glsl"

layout(set = 1, binding = 0) uniform Part {
    Material material;
};
