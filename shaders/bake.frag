#version 450
// Lights one texel of a lightmap, with the same code that lights a pixel.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/lighting.glsl"
#include "include/shadow.glsl"
#include "include/bake_triangles.glsl"

layout(location = 0) flat in int v_triangle;
layout(location = 0) out vec4 out_front;
#ifdef BOTH_FACES
layout(location = 1) out vec4 out_back;
#endif

// Returns the corners' weights at this texel, and sets how far outside the triangle it is.
vec3 corner_weights(out float outside) {
    vec2 to[3];
    for (int i = 0; i < 3; i++) {
        to[i] = texel_of(v_triangle, i) - gl_FragCoord.xy;
    }
    vec3 nearest;
    outside = 1e9;
    for (int i = 0; i < 3; i++) {
        vec2 edge = to[(i + 1) % 3] - to[i];
        float along = clamp(-dot(to[i], edge) / max(dot(edge, edge), 1e-12), 0.0, 1.0);
        if (length(to[i] + along * edge) < outside) {
            outside = length(to[i] + along * edge);
            nearest = vec3(0.0);
            nearest[i] = 1.0 - along;
            nearest[(i + 1) % 3] = along;
        }
    }
    vec3 areas = vec3(cross_2d(to[1], to[2]), cross_2d(to[2], to[0]), cross_2d(to[0], to[1]));
    if (abs(areas.x + areas.y + areas.z) < 1e-4) {
        return nearest;
    }
    vec3 weights = areas / (areas.x + areas.y + areas.z);
    float beyond = -min(weights.x, min(weights.y, weights.z));
    outside = beyond > 0.0 ? outside : 0.0;
    // Carrying the surface on past its edge makes the filtered light there the same in the charts on
    // both sides, so no seam shows. A tiny triangle says little about so far away, so it goes less far.
    return mix(nearest, weights, 0.5 / max(beyond, 0.5));
}

vec4 diffuse_light(vec3 position, vec3 normal) {
    float unshadowed = unshadowed_share(position, normal, material.bulge);
    vec3 light = direct_light(mean_material, position, normal, PIXEL_LIGHTS, LIGHTS, unshadowed).diffuse;
    light += BAKED_AMBIENT ? material.ambient : vec3(0.0);
    // A 16-bit float holds no more, and infinity would spread as it is filtered.
    return vec4(min(light, 65000.0), 1.0);
}

void main() {
    float outside;
    vec3 weights = corner_weights(outside);
    if (outside > triangles.margin) {
        discard;
    }
    // So the depth test gives each texel to the triangle that is nearest to it.
    gl_FragDepth = 0.5 * outside / triangles.margin;

    vec3 position = vec3(0.0), normal = vec3(0.0);
    for (int i = 0; i < 3; i++) {
        Corner corner = triangles.corners[3 * v_triangle + i];
        position += weights[i] * (view.world_from_model * vec4(corner.position, 1.0)).xyz;
        normal += weights[i] * normalize(view.normal_matrix * corner.normal);
    }
    normal *= inversesqrt(max(dot(normal, normal), 1e-12));
    out_front = diffuse_light(position, normal);
#ifdef BOTH_FACES
    out_back = diffuse_light(position, -normal);
#endif
}

#include "model.glsl"
