// What a lightmap's encoding is given. Only the members that its file names are filled in.

layout(constant_id = 15) const bool GAMMA_SPACE = false;

struct Lightmap {
    vec4 first_color;   // the first image; in linear space, an 8-bit one's rgb is decoded from sRGB
    vec4 second_color;  // the second image, likewise
    vec4 second_data;   // or else the second image just as it is stored
    vec3 normal;        // in world space, with the normal map
    float eye_distance; // in units of the fitted mesh, whose radius is 1
};

// Returns the light that the albedo multiplies.
vec3 decode_lightmap(Lightmap lightmap);
