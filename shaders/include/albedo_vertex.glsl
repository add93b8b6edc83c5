// Hands the texture coordinate and the vertex colour on to the pixels, where a variant has them.

#ifdef TEXTURED
layout(location = 2) in vec2 uv;
layout(location = 4) out vec2 v_uv;
#endif
#ifdef COLORED
layout(location = 3) in vec3 color;
layout(location = 5) centroid out vec3 v_color;
#endif

void pass_albedo_map() {
#ifdef TEXTURED
    v_uv = uv * material.tiling + material.offset;
#endif
#ifdef COLORED
    v_color = color;
#endif
}
