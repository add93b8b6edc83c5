// Lights a vertex, and hands the result on for the rasterizer to blend.

#define VARYING out
#include "include/gouraud.glsl"

layout(constant_id = 5) const bool VERTEX_HIGHLIGHTS = true;

// Which light goes into a slot: the lamps from `first` up to `end`, and perhaps more.
struct Share {
    int first;
    int end;
    bool indirect;
    bool emission;
};

Reflection light_vertex(Material material, vec3 position, vec3 normal, Share share) {
    Reflection sum = direct_light(material, position, normal, share.first, share.end, 1.0);
    sum.specular = VERTEX_HIGHLIGHTS ? sum.specular : vec3(0.0);
    if (share.indirect) {
        Reflection indirect = indirect_light(material, position, normal);
        sum = Reflection(indirect.diffuse + sum.diffuse, indirect.specular + sum.specular);
    }
    return Reflection(material.tint * sum.diffuse, sum.specular);
}

void light_side(int index, vec3 position, vec3 normal, Share share) {
    Reflection lit = light_vertex(mean_material, position, normal, share);
#ifdef HIGHLIGHT
#ifdef METAL_MAPPED
    // A metal's highlight takes its colour, which only the pixel knows. What a black metal would
    // lack goes with the light that the albedo map multiplies.
    Material black = mean_material;
    black.tint = vec3(0.0);
    vec3 untinted = light_vertex(black, position, normal, share).specular;
    lit = Reflection(lit.diffuse + lit.specular - untinted, untinted);
#endif
    v_light[index] = lit.diffuse;
    v_highlight[index] = lit.specular;
#else
    v_light[index] = (share.emission ? emitted(mean_material) : vec3(0.0)) + lit.diffuse + lit.specular;
#endif
}

void pass_light(int slot, vec3 position, vec3 normal, Share share) {
    light_side(SIDES * slot, position, normal, share);
#ifdef BOTH_FACES
    light_side(SIDES * slot + 1, position, -normal, share);
#endif
}
