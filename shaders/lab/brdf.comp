#version 450
// Runs a model on a list of direction pairs, for a surface that faces +Z.

#include "include/material.glsl"
#include "include/model_interface.glsl"

layout(local_size_x = 64) in;

layout(set = 0, binding = 0) uniform Part {
    Material material;
};

struct DirectionPair {
    vec3 to_light;
    vec3 to_eye;
};

layout(set = 0, binding = 2) readonly buffer Questions {
    DirectionPair pairs[];
};

layout(set = 0, binding = 3) writeonly buffer Answers {
    Reflection reflections[];
};

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < pairs.length()) {
        Surface surface =
            Surface(vec3(0.0, 0.0, 1.0), material.specular, material.shininess, material.roughness, material.custom);
        reflections[i] = shade(surface, pairs[i].to_light, pairs[i].to_eye);
    }
}

#include "model.glsl"
