#version 450
// Baked lighting: most of the light is looked up. The first lights, if any, are added per pixel.

#include "include/view.glsl"
#include "include/part.glsl"
#include "include/maps_fragment.glsl"
#ifdef SURFACE
#include "include/surface_fragment.glsl"
#else
// With all the light baked, a pixel needs neither its place nor its normal.
const vec3 v_position = vec3(0.0);
#define mesh_normal() vec3(0.0, 0.0, 1.0)
#define pixel_normal() vec3(0.0, 0.0, 1.0)
#endif
#include "include/lighting.glsl"
#include "include/shadow.glsl"
#include "include/baked_light.glsl"

layout(location = 0) out vec4 out_color;

void main() {
    Maps maps = read_maps();
    vec3 normal = pixel_normal();
    test_alpha(maps);
    Material mapped = with_maps(material, maps);

    vec3 baked = maps.albedo * tinted_baked_light(normal);
    baked *= METALLIC ? 1.0 - mapped.metalness : 1.0;
    baked *= BAKED_AMBIENT && OCCLUDED ? mapped.occlusion : 1.0;
    vec3 color = emitted(mapped) + baked;

    Reflection indirect = indirect_light(mapped, v_position, normal);
    color += BAKED_AMBIENT ? indirect.specular : mapped.tint * indirect.diffuse + indirect.specular;
    if (PIXEL_LIGHTS > 0) {
        float unshadowed = unshadowed_share(v_position, mesh_normal(), material.bulge);
        Reflection direct = direct_light(mapped, v_position, normal, 0, PIXEL_LIGHTS, unshadowed);
        color += mapped.tint * direct.diffuse + direct.specular;
    }
    out_color = with_alpha(color, maps);
}

#ifdef ENCODING
// One file of shaders/encodings/, or yours.
#include "encoding.glsl"
#endif
#include "model.glsl"
