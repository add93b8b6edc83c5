#version 450
// Never drawn. It asks the optimizer what a model needs: each derivative below is a marker that
// survives only if the model depends on it. See src/shader/needs.rs.

#include "include/model_interface.glsl"

layout(location = 0) in vec3 direction;
layout(location = 1) in Surface given;
layout(location = 0) out vec3 result;

void main() {
    Reflection reflection = shade(given, direction, dFdx(direction));
#ifdef DIFFUSE_ONLY
    reflection.specular = vec3(0.0);
#endif
    result = reflection.diffuse + reflection.specular;
    if (reflection.specular.r != 0.0 || reflection.specular.g != 0.0 || reflection.specular.b != 0.0) {
        result += dFdy(direction);
    }
}

#include "model.glsl"
