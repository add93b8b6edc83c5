// The light in a scene. src/render/lights.rs has the same structs in Rust.

// Fixed when the pipeline is built, so the driver unrolls the loops and drops unused lights.
// The lights are listed in this order.
layout(constant_id = 0) const int DIRECTIONAL_LIGHTS = 1;
layout(constant_id = 1) const int POINT_LIGHTS = 0;
layout(constant_id = 2) const int SPOT_LIGHTS = 0;
const int LIGHTS = DIRECTIONAL_LIGHTS + POINT_LIGHTS + SPOT_LIGHTS;
// Bit i says whether light i has a range.
layout(constant_id = 3) const int RANGED_LIGHTS = 0;
// How many of the first lights the mixed and baked stages do per pixel.
layout(constant_id = 4) const int PIXEL_LIGHTS = 0;
// Whether the baked stage's light includes the ambient. Where a map or the view changes that, it cannot.
layout(constant_id = 14) const bool BAKED_AMBIENT = false;

struct LightSource {
    vec3 vector; // the direction toward a directional light, or another light's position
    float inverse_range_squared;
    vec3 color;
};

// Four lights of 32 bytes fill the 128 bytes that every device has.
layout(push_constant) uniform Lights {
    LightSource sources[4];
} lights;

layout(set = 0, binding = 2) uniform Lighting {
    // What the environment gives a matte surface, as weights of nine polynomials in the normal.
    vec3 irradiance[9];
    mat4 shadow_from_world;
    float shadow_offset;
    float mesh_scale;
    LightSource more_sources[28];
    // dot(cone, vec4(to_light, 1)) is 0 on a spot's outer cone, and 1 on its inner one.
    vec4 cones[32];
} lighting;

LightSource light_source(int i) {
    if (i < 4) {
        return lights.sources[i];
    }
    return lighting.more_sources[i - 4];
}

// Returns the light that arrives at `position` from light `i`, and sets where it comes from.
vec3 incoming_light(int i, vec3 position, out vec3 to_light) {
    LightSource light = light_source(i);
    to_light = light.vector;
    float share = 1.0;
    if (i >= DIRECTIONAL_LIGHTS) {
        vec3 offset = light.vector - position;
        // dot(offset, offset), started from a little above 0 for a light that sits on the surface.
        float distance_squared = fma(offset.x, offset.x, fma(offset.y, offset.y, fma(offset.z, offset.z, 1e-12)));
        float closeness = inversesqrt(distance_squared);
        to_light = offset * closeness;
        share = closeness * closeness;
        if ((RANGED_LIGHTS >> i & 1) != 0) {
            float reach = distance_squared * light.inverse_range_squared;
            share *= max(1.0 - reach * reach, 0.0);
        }
    }
    if (i >= DIRECTIONAL_LIGHTS + POINT_LIGHTS) {
        float inside = clamp(dot(lighting.cones[i], vec4(to_light, 1.0)), 0.0, 1.0);
        share *= inside * inside;
    }
    return light.color * share;
}
