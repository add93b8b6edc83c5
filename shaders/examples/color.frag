#version 450
// Shows the colour that the rasterizer has blended from the triangle's corners.

layout(location = 0) in vec3 v_color;
layout(location = 0) out vec4 out_color;

void main() {
    out_color = vec4(v_color, 1.0);
}
