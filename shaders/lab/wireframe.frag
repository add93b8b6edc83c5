#version 450
// The edges, or with no opacity, the faces that hide the edges behind them.

layout(constant_id = 0) const bool VISIBLE = true;

layout(location = 0) out vec4 out_color;

void main() {
    out_color = VISIBLE ? vec4(0.02, 0.03, 0.04, 0.7) : vec4(0.0);
}
