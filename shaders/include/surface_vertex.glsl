// Hands on what a pixel needs to be lit: the normal, and if the variant asks, more.

layout(location = 0) centroid out vec3 v_normal;
#ifdef POSITION
layout(location = 1) centroid out vec3 v_position;
#endif
#ifdef NORMAL_MAP
layout(location = 4) in vec4 tangent;
layout(location = 4) centroid out vec4 v_tangent;
#endif

void pass_surface(vec3 world_position, vec3 world_normal) {
    v_normal = world_normal;
#ifdef POSITION
    v_position = world_position;
#endif
#ifdef NORMAL_MAP
    // A tangent lies in the surface, so unlike a normal it moves with the model matrix.
    v_tangent = vec4(normalize(mat3(view.world_from_model) * tangent.xyz), tangent.w * view.handedness);
#endif
}
