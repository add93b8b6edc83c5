#version 450
// The shadow pass for a part with alpha: light passes through its holes.

#include "include/part.glsl"
#include "include/maps_fragment.glsl"

void main() {
    test_alpha(read_maps());
}
