// The light that vertices hand to pixels. The including file defines VARYING as `out` or `in`.

// Light that a pixel must dim by itself travels in a slot of its own. Otherwise all is in one.
const int MAIN_SLOT = 0;
#ifdef OCCLUSION_SLOT
const int INDIRECT_SLOT = MAIN_SLOT + 1;
#else
const int INDIRECT_SLOT = MAIN_SLOT;
#endif
#ifdef SHADOW_SLOT
const int SHADOWED_SLOT = INDIRECT_SLOT + 1;
#else
const int SHADOWED_SLOT = INDIRECT_SLOT;
#endif

// A vertex cannot know which side of its triangle will be seen, so with BOTH_FACES it lights two.
#ifdef BOTH_FACES
const int SIDES = 2;
#else
const int SIDES = 1;
#endif

// What the albedo map multiplies.
layout(location = 7) centroid VARYING vec3 v_light[SIDES * (SHADOWED_SLOT + 1)];
#ifdef HIGHLIGHT
// Kept apart only where there is both a highlight and a map that must not tint it.
layout(location = 13) centroid VARYING vec3 v_highlight[SIDES * (SHADOWED_SLOT + 1)];
#endif
