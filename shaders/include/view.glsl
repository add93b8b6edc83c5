// What is the same for a whole pass. src/render/uniforms.rs has the same struct in Rust.
// The world is shifted to put the eye at its origin, so that a position is also a line of sight.

layout(set = 0, binding = 0) uniform View {
    mat4 clip_from_model;
    mat4 world_from_model;
    mat4 world_from_clip;
    mat3 normal_matrix;
    float handedness; // -1 where the model transform mirrors, else 1
} view;
