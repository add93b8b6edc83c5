#version 450
// The edges, or with no opacity, the faces that hide the edges behind them.

layout(constant_id = 0) const bool VISIBLE = true;

layout(location = 0) out vec4 out_color;

void main() {
    out_color = float(VISIBLE) * vec4(0.03, 0.04, 0.05, 0.75);
}
