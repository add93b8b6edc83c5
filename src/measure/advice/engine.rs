//! What game engines can be set to, and what they call it.

use serde::Serialize;

use crate::scene::lightmap::BakeTarget;
use crate::scene::{Light, LightKind, LightingStage, Precision, Setup};

/// An engine to keep the advice to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// Unity's Universal Render Pipeline.
    Urp,
    /// Godot 4.4 and later.
    Godot,
}

impl Engine {
    /// Both, with their names.
    pub const NAMED: [(Self, &str); 2] = [(Self::Urp, "urp"), (Self::Godot, "godot")];

    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Urp => "Unity's URP",
            Self::Godot => "Godot",
        }
    }

    /// Whether it can be set to `setup`, which has these `lights`.
    pub(super) fn allows(self, Setup { settings, .. }: &Setup, lights: &[Light]) -> bool {
        let has_sun = lights.iter().any(|light| light.kind == LightKind::Directional);
        let can_do = |stage: LightingStage| match (self, stage) {
            // The main light stays per pixel, and up to 8 others all become Lambert at the vertices.
            (Self::Urp, LightingStage::Mixed) => {
                has_sun
                    && lights.len() <= 9
                    && settings.pixel_lights() == 1
                    && !settings.vertex_highlights
            }
            (Self::Urp, LightingStage::Vertex) => {
                !has_sun && lights.len() <= 8 && !settings.vertex_highlights
            }
            (Self::Godot, LightingStage::Mixed | LightingStage::Deferred) => false,
            (_, LightingStage::Baked) => settings.bake.target == BakeTarget::Lightmap,
            _ => true,
        };
        let has_own_stages = self == Self::Godot || settings.stage_of.is_empty();
        // Each chooses the precision by itself.
        has_own_stages && settings.precision == Precision::Full && settings.stages().all(can_do)
    }

    /// Where to make each of the changes from `reference` to `setup`.
    pub fn settings(self, reference: &Setup, setup: &Setup) -> Vec<String> {
        let (mut lines, settings) = (Vec::new(), &setup.settings);
        let mut say = |applies: bool, urp: &str, godot: &str| {
            lines.extend(applies.then(|| String::from(if self == Self::Urp { urp } else { godot })))
        };
        let per_vertex: Vec<&str> = settings
            .stage_of
            .iter()
            .filter(|it| it.1 == LightingStage::Vertex)
            .map(|it| it.0.as_str())
            .collect();
        let whose =
            if per_vertex.is_empty() { "each material".into() } else { per_vertex.join(", ") };
        say(
            settings
                .stages()
                .any(|stage| matches!(stage, LightingStage::Vertex | LightingStage::Mixed)),
            "URP Asset > Lighting > Additional Lights: Per Vertex",
            &format!("For {whose}: Shading > Shading Mode: Per-Vertex"),
        );
        let which = match settings.unbaked_lights() {
            0 => "every light".into(),
            count => format!("every light but the first {count}"),
        };
        say(
            settings.bakes(),
            &format!("For {which}: Light > Mode: Baked. Then Lighting > Generate Lighting"),
            &format!("For {which}: Light > Bake Mode: Static. Then LightmapGI > Bake Lightmaps"),
        );
        say(
            setup.world.lights != reference.world.lights && self == Self::Urp,
            "Lighting > Environment > Sun Source: the first --light above",
            "",
        );
        let finer = format!(
            "Before importing the mesh, subdivide its large faces until no edge is longer than {} of its radius",
            setup.world.mesh.max_edge.unwrap_or_default()
        );
        say(setup.world.mesh.max_edge != reference.world.mesh.max_edge, &finer, &finer);
        say(
            settings.stage == LightingStage::Deferred,
            "Universal Renderer > Rendering Path: Deferred",
            "",
        );
        let has_model =
            |name: &str| settings.model.name == name && settings.model != reference.settings.model;
        say(
            has_model("blinn-phong"),
            "Material > Shader: Simple Lit",
            "Write Blinn-Phong in a shader's light()",
        );
        say(
            has_model("lambert") || (self == Self::Godot && !settings.vertex_highlights),
            "Material > Advanced Options > Specular Highlights: off",
            "Material > Shading > Specular Mode: Disabled",
        );
        say(
            setup.world.faces != reference.world.faces,
            "Material > Surface Options > Render Face: Front",
            "Material > Transparency > Cull Mode: Back",
        );
        say(
            setup.world.environment != reference.world.environment,
            "Material > Advanced Options > Environment Reflections: off",
            "Environment > Reflected Light > Source: Disabled",
        );
        let [mut before, mut after] = [reference, setup].map(|it| it.world.material.maps);
        for ((name, was_on), (_, is_on)) in before.switches().into_iter().zip(after.switches()) {
            let line = format!("Material: clear the {name} map, and set its mean");
            say(*was_on && !*is_on, &line, &line);
        }
        lines
    }
}
