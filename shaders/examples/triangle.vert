#version 450
// Three corners, chosen by the vertex number. In Vulkan's clip space, Y points down.

const vec2 CORNERS[3] = vec2[](vec2(0.0, -0.7), vec2(-0.7, 0.7), vec2(0.7, 0.7));
const vec3 COLORS[3] = vec3[](vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0, 0.0, 1.0));

layout(location = 0) out vec3 v_color;

void main() {
    gl_Position = vec4(CORNERS[gl_VertexIndex], 0.0, 1.0);
    v_color = COLORS[gl_VertexIndex];
}
