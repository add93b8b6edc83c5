#version 450
// One triangle that covers the screen at the far plane, made from the vertex number alone.

layout(location = 0) out vec2 v_clip;

void main() {
    v_clip = vec2(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0);
    gl_Position = vec4(v_clip, 1.0, 1.0);
}
