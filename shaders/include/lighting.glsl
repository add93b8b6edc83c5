// The sum over the lights. The stages differ only in where they call it.

#include "include/model_interface.glsl"

// Fixed when the pipeline is built, so the driver unrolls the loops and drops unused lights.
layout(constant_id = 0) const int DIRECTIONAL_LIGHTS = 1;
layout(constant_id = 1) const int POINT_LIGHTS = 0;

struct LightSource {
    vec3 vector; // the direction toward a directional light, or a point light's position
    vec3 color;
};

// Four lights of 32 bytes fill the 128 bytes that every device has. Directional ones come first.
layout(push_constant) uniform Lights {
    LightSource sources[4];
} lights;

void add_light(inout Reflection sum, Reflection reflection, vec3 color) {
    sum.diffuse += color * reflection.diffuse;
    sum.specular += color * reflection.specular;
}

// Returns the light to multiply by the albedo map, and the highlight to add after that.
Reflection light_point(Material material, vec3 position, vec3 normal) {
    Surface surface =
        Surface(normal, material.specular, material.shininess, material.roughness, material.custom);
    vec3 to_eye = normalize(view.eye - position);
    Reflection sum = Reflection(view.ambient, vec3(0.0));

    for (int i = 0; i < DIRECTIONAL_LIGHTS; i++) {
        LightSource light = lights.sources[i];
        add_light(sum, shade(surface, light.vector, to_eye), light.color);
    }
    for (int i = 0; i < POINT_LIGHTS; i++) {
        LightSource light = lights.sources[DIRECTIONAL_LIGHTS + i];
        vec3 offset = light.vector - position;
        // The floor keeps a light that sits on the surface from dividing by zero.
        float closeness = inversesqrt(max(dot(offset, offset), 1e-12));
        add_light(sum, shade(surface, offset * closeness, to_eye), light.color * (closeness * closeness));
    }
    return Reflection(material.tint * sum.diffuse, sum.specular);
}
