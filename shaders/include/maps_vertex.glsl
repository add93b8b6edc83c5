// Hands the texture coordinates and the vertex colour on to the pixels, where a variant has them.

#ifdef UVS
layout(location = 2) in vec2 uv;
layout(location = 2) out vec2 v_uv;
#endif
#ifdef COLORED
layout(location = 3) in vec3 color;
layout(location = 3) centroid out vec3 v_color;
#endif
#ifdef SECOND_UVS
layout(location = 5) in vec2 second_uv;
layout(location = 5) out vec2 v_second_uv;
#endif
#ifdef VERTEX_ALPHA
layout(location = 6) in float vertex_alpha;
layout(location = 6) centroid out float v_alpha;
#endif

void pass_map_inputs() {
#ifdef UVS
    v_uv = uv * material.tiling + material.offset;
#endif
#ifdef COLORED
    v_color = color;
#endif
#ifdef SECOND_UVS
    v_second_uv = second_uv;
#endif
#ifdef VERTEX_ALPHA
    v_alpha = vertex_alpha;
#endif
}
