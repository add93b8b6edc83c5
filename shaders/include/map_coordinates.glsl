// Where in each of a part's textures a pixel lies.

const int ALBEDO = 0;
const int NORMAL = 1;
const int ROUGHNESS = 2;
const int SPECULAR = 3;
const int EMISSION = 4;
const int OCCLUSION = 5;

// A bit for each of those maps.
layout(constant_id = 9) const int MAPS_ON_SECOND_UVS = 0;
layout(constant_id = 10) const int TRANSFORMED_MAPS = 0;

layout(location = 2) in vec2 v_uv;
#ifdef SECOND_UVS
layout(location = 5) in vec2 v_second_uv;
#else
#define v_second_uv v_uv
#endif

vec2 uv_of(int map) {
    vec2 uv = (MAPS_ON_SECOND_UVS >> map & 1) != 0 ? v_second_uv : v_uv;
#ifdef UV_TRANSFORMS
    uv = (TRANSFORMED_MAPS >> map & 1) != 0 ? vec3(uv, 1.0) * uv_transforms[map] : uv;
#endif
    return uv;
}
