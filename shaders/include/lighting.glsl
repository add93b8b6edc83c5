// The sum over the lights. The stages differ only in where they call it.
// Each function returns the light that the albedo multiplies, and the highlight to add after that.

#extension GL_EXT_control_flow_attributes : require

#include "include/model_interface.glsl"
#include "include/lights.glsl"
#ifdef ENVIRONMENT
#include "include/environment.glsl"
#endif

// The light of the lamps from `first` up to `end`. `unshadowed` is the share of lamp 0 that arrives.
Reflection direct_light(Material material, vec3 position, vec3 normal, int first, int end, float unshadowed) {
    // A metal has no diffuse light, and its highlight takes its colour.
    float metalness = METALLIC ? material.metalness : 0.0;
    vec3 specular = WHITE_SPECULAR ? vec3(1.0) : material.specular;
    specular = METALLIC ? mix(specular, material.tint, metalness) : specular;
    Surface surface = Surface(normal, specular, material.shininess, material.roughness, material.custom);
    vec3 to_eye = -normalize(position);

    Reflection sum = Reflection(vec3(0.0), vec3(0.0));
    [[unroll]] for (int i = first; i < end; i++) {
        vec3 to_light;
        vec3 color = incoming_light(i, position, to_light) * (i == 0 ? unshadowed : 1.0);
        Reflection reflection = shade(surface, to_light, to_eye);
        sum.diffuse += color * reflection.diffuse;
        sum.specular += color * reflection.specular;
    }
    return Reflection(sum.diffuse * (1.0 - metalness), sum.specular);
}

// The light from all round.
Reflection indirect_light(Material material, vec3 position, vec3 normal) {
    Reflection sum = Reflection(material.ambient, vec3(0.0));
#ifdef ENVIRONMENT
    Reflection environment = environment_light(material, normal, -normalize(position));
    sum = Reflection(sum.diffuse + environment.diffuse, environment.specular);
#endif
    float occlusion = OCCLUDED ? material.occlusion : 1.0;
    return Reflection(occlusion * sum.diffuse, occlusion * sum.specular);
}

// The colour of a point under the first `count` lamps and the light from all round.
vec3 light_point(Material material, vec3 position, vec3 normal, int count, float unshadowed) {
    Reflection direct = direct_light(material, position, normal, 0, count, unshadowed);
    Reflection indirect = indirect_light(material, position, normal);
    vec3 diffuse = indirect.diffuse + direct.diffuse;
    return emitted(material) + material.tint * diffuse + direct.specular + indirect.specular;
}
