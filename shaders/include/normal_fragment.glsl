// The surface normal at a pixel.

layout(constant_id = 2) const bool BOTH_FACES = false;

// Under MSAA a pixel's centre can lie outside its triangle. `centroid` keeps the value inside.
layout(location = 0) centroid in vec3 v_normal;

vec3 pixel_normal() {
    // A blend of unit vectors is shorter than 1.
    vec3 normal = normalize(v_normal);
    return BOTH_FACES && !gl_FrontFacing ? -normal : normal;
}
