// The material of the part being drawn.

#include "include/material.glsl"

layout(set = 1, binding = 0) uniform Part {
    // Each value is a factor, which its map multiplies.
    Material material;
    // For lighting at a vertex, which reads no map: the roughness, metalness and specular colour
    // are already multiplied by their maps' means.
    Material mean_material;
    // How each map moves the texture coordinates.
    mat2x3 uv_transforms[6];
};
