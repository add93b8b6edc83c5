// Where a pixel is, and which way the surface faces there.

layout(constant_id = 11) const bool TWO_SIDED = false;

// Under MSAA a pixel's centre can lie outside its triangle. `centroid` keeps the value inside.
layout(location = 0) centroid in vec3 v_normal;
#ifdef POSITION
layout(location = 1) centroid in vec3 v_position;
#else
// Only point lights, shadows and models that look at the eye need to know where the pixel is.
const vec3 v_position = vec3(0.0);
#endif
#ifdef NORMAL_MAP
layout(location = 4) centroid in vec4 v_tangent;
layout(set = 2, binding = 0) uniform sampler2D normal_texture;
#endif

vec3 on_seen_side(vec3 normal) {
    return TWO_SIDED && !gl_FrontFacing ? -normal : normal;
}

vec3 mesh_normal() {
    // A blend of unit vectors is shorter than 1.
    return on_seen_side(normalize(v_normal));
}

vec3 pixel_normal() {
#ifdef NORMAL_MAP
    vec3 bent = 2.0 * texture(normal_texture, uv_of(NORMAL)).xyz - 1.0;
    bent.xy *= material.normal_scale;
    // MikkTSpace bakes against these three axes just as they are interpolated, not normalized.
    vec3 bitangent = cross(v_normal, v_tangent.xyz) * v_tangent.w;
    return on_seen_side(normalize(bent.x * v_tangent.xyz + bent.y * bitangent + bent.z * v_normal));
#else
    return mesh_normal();
#endif
}
