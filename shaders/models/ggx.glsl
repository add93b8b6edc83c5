// @summary Tiny mirrors, tilted by the roughness: the highlight of today's engines.
// @order 6
// @specular 0.04

// The share of facets that face `halfway`, times pi. Walter et al., 2007.
float distribution(vec3 normal, vec3 halfway, float alpha) {
    // The cross product gives 1 - (N.H)^2 without the rounding that would blur a sharp lobe.
    vec3 sine = cross(normal, halfway);
    float cosine = alpha * dot(normal, halfway);
    float root = alpha / max(dot(sine, sine) + cosine * cosine, 1e-12);
    return root * root;
}

// Facets that hide one another: height-correlated Smith, over 4 (N.L)(N.V). Heitz, 2014.
float visibility(float n_dot_l, float n_dot_v, float alpha) {
    float a2 = alpha * alpha;
    float lit = n_dot_v * sqrt(a2 + (1.0 - a2) * n_dot_l * n_dot_l);
    float seen = n_dot_l * sqrt(a2 + (1.0 - a2) * n_dot_v * n_dot_v);
    return 0.5 / max(lit + seen, 1e-12);
}

// Every surface is a mirror at a grazing angle. Schlick, 1994.
vec3 fresnel(vec3 head_on, float v_dot_h) {
    float x = 1.0 - v_dot_h;
    return mix(head_on, vec3(1.0), x * x * x * x * x);
}

Reflection shade(Surface surface, vec3 to_light, vec3 to_eye) {
    // Clamped, which also makes the highlight 0 on the unlit side.
    float n_dot_l = max(dot(surface.normal, to_light), 0.0);
    // A smoothed normal can turn away from the eye near the outline.
    float n_dot_v = max(dot(surface.normal, to_eye), 0.0);
    // Not normalize(): the sum is zero when the light is opposite the eye.
    vec3 halfway = to_light + to_eye;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-20));
    // A perfect mirror would shrink the highlight to a point of infinite brightness.
    float alpha = max(surface.roughness * surface.roughness, 1e-4);

    float facets = distribution(surface.normal, halfway, alpha) * visibility(n_dot_l, n_dot_v, alpha);
    return Reflection(vec3(n_dot_l), fresnel(surface.specular, dot(to_eye, halfway)) * (facets * n_dot_l));
}
