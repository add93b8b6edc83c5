// The part of the albedo that varies over a surface. Every stage reads it per pixel.

#ifdef TEXTURED
layout(set = 1, binding = 1) uniform sampler2D albedo_texture;
layout(location = 4) in vec2 v_uv;
#endif
#ifdef COLORED
layout(location = 5) centroid in vec3 v_color;
#endif

vec3 albedo_map() {
    vec3 map = vec3(1.0);
#ifdef TEXTURED
    map *= texture(albedo_texture, v_uv).rgb;
#endif
#ifdef COLORED
    map *= v_color;
#endif
    return map;
}
