//! The steps of the tour, and the plans that show each classic mistake best.

use anyhow::{Context, Result};
use glam::{Vec2, Vec3};

use crate::options::Plan;
use crate::scene::{
    Color, Compare, Light, LightingStage, MeshSource, Mistake, Precision, Shape, TextureSource,
    World, parse,
};

/// A control that a step adds under its text.
#[derive(Clone, Copy)]
pub(super) enum Extra {
    Nothing,
    Triangles,
    Layers,
    Lobes,
    PixelLights,
    Shininess,
}

/// One step.
pub struct Lesson {
    /// What `--lesson` calls it.
    pub name: &'static str,
    pub(super) title: &'static str,
    pub(super) text: &'static str,
    pub(super) look_for: &'static str,
    pub(super) extra: Extra,
    models: &'static [&'static str],
    /// What it changes in the default plan.
    set_up: fn(&mut Plan),
}

/// The tour.
pub static LESSONS: [Lesson; 16] = [
    Lesson {
        name: "lambert",
        title: "Lambert",
        text: "A matte surface is brightest where it faces the light. Tilt it, and the same beam spreads over more of it: \
               the brightness is the cosine, N·L.",
        look_for: "Drag to walk round it. The shading does not follow you, and the far half is flat and dark.",
        extra: Extra::Nothing,
        models: &["lambert"],
        set_up: smooth,
    },
    Lesson {
        name: "half-lambert",
        title: "Half-Lambert",
        text: "Halve the cosine and add a half, and the light wraps all the way round. No real surface does this, \
               but it keeps a character readable in the dark.",
        look_for: "Follow the side that faces away. Lambert loses its shape there, and half-Lambert keeps it.",
        extra: Extra::Nothing,
        models: &["lambert", "half-lambert"],
        set_up: |plan| {
            smooth(plan);
            world(plan).mesh.source = MeshSource::Shape(Shape::Knot);
            world(plan).lights[0].vector = Vec3::new(-0.8, 0.5, 0.2);
        },
    },
    Lesson {
        name: "stages",
        title: "Per vertex, per pixel",
        text: "The same function can run at each vertex, with its results blended across the triangle, or at each pixel. \
               The texture is read per pixel either way.",
        look_for: "Only Lambert's shadow line gives the vertices away. Half-Lambert is linear in the normal, so it blends well.",
        extra: Extra::Nothing,
        models: &["lambert", "half-lambert"],
        set_up: |plan| {
            world(plan).material.texture = Some(TextureSource::Checker);
            world(plan).material.tiling = Vec2::new(2.0, 1.0);
            world(plan).lights[0].vector = Vec3::new(-0.8, 0.5, 0.3);
        },
    },
    Lesson {
        name: "ambient",
        title: "Ambient and emission",
        text: "Two terms need no lamp. Ambient stands in for light from all around, and the albedo tints it. \
               Emission is the surface's own glow, and nothing tints it.",
        look_for: "On the dark side the squares still show in the blue ambient, under an even red glow. Press L to see each term alone.",
        extra: Extra::Nothing,
        models: &["lambert"],
        set_up: |plan| {
            smooth(plan);
            world(plan).material.texture = Some(TextureSource::Checker);
            world(plan).material.tiling = Vec2::new(2.0, 1.0);
            world(plan).ambient = Some(Color::Srgb([0x38, 0x50, 0x90]));
            world(plan).material.emission = Some(Color::Srgb([0x48, 0x10, 0x10]));
            world(plan).lights[0].vector = Vec3::new(-0.8, 0.5, 0.1);
        },
    },
    Lesson {
        name: "toon",
        title: "The toon ramp",
        text: "The cosine picks a colour from a painted strip, so an artist decides where the bands fall.",
        look_for: "Per vertex, the bands smear across whole triangles. So games that light per vertex blend only the cosine, \
                   and still read the ramp per pixel.",
        extra: Extra::Nothing,
        models: &["toon"],
        set_up: |plan| {
            world(plan).mesh.source = MeshSource::Shape(Shape::Torus);
            world(plan).mesh.triangles = Some(1000);
        },
    },
    Lesson {
        name: "highlights",
        title: "Phong and Blinn-Phong",
        text: "Phong compares the mirrored light with the eye. Blinn compares the normal with the direction halfway between them.",
        look_for: "At one exponent, Blinn's highlight is twice as wide.",
        extra: Extra::Nothing,
        models: &["phong", "blinn-phong"],
        set_up: |plan| {
            smooth(plan);
            world(plan).material.shininess = Some(30.0);
        },
    },
    Lesson {
        name: "lost-highlight",
        title: "The lost highlight",
        text: "A vertex can only report the light at its own position. A highlight smaller than a triangle \
               falls between the vertices, and no blend can bring it back.",
        look_for: "On the left it flares at each vertex and vanishes between them. On the right it stays round.",
        extra: Extra::Nothing,
        models: &["blinn-phong"],
        set_up: |plan| {
            world(plan).material.shininess = Some(200.0);
            plan.presentation.wireframe = true;
        },
    },
    Lesson {
        name: "triangles",
        title: "More triangles",
        text: "Smaller triangles catch the highlight, until the stages agree. But each vertex costs time too.",
        look_for: "Raise the count until the difference is black, and watch what is left of the saving.",
        extra: Extra::Triangles,
        models: &["blinn-phong"],
        set_up: |plan| {
            world(plan).mesh.triangles = Some(1500);
            plan.presentation.compare = Compare::Difference;
        },
    },
    Lesson {
        name: "own-model",
        title: "Your own model",
        text: "A model is one function in one file, and runs at every stage. This one adds a rim of light.",
        look_for: "Run \"shadelab model lambert > my.glsl\" and drop the file here. Each save shows at once.",
        extra: Extra::Nothing,
        models: &["rim"],
        set_up: |plan| {
            world(plan).mesh.source = MeshSource::Shape(Shape::Knot);
            world(plan).material.albedo = Some(Color::Srgb([0x30, 0x68, 0xb0]));
            world(plan).mesh.triangles = Some(3000);
        },
    },
    Lesson {
        name: "brdf",
        title: "The BRDF",
        text: "How much of one ray leaves in each direction.",
        look_for: "Lower the roughness, and the lobe narrows.",
        extra: Extra::Lobes,
        models: &["ggx"],
        set_up: |plan| {
            smooth(plan);
            world(plan).material.roughness = Some(0.5);
            world(plan).material.specular = Some(Color::Linear(Vec3::splat(0.15)));
        },
    },
    Lesson {
        name: "deferred",
        title: "Deferred shading",
        text: "First store each pixel's surface, then light only what is left in sight.",
        look_for: "The pictures match. Add hidden layers: per pixel pays to light each one, and deferred does not.",
        extra: Extra::Layers,
        models: &["ggx"],
        set_up: |plan| {
            plan.set_stages(vec![LightingStage::Pixel, LightingStage::Deferred]);
            world(plan).lights = Light::RIG.into();
            world(plan).mesh.triangles = Some(2000);
            plan.first.settings.layers = 4;
            world(plan).material.roughness = Some(0.3);
            world(plan).material.albedo = Some(Color::Srgb([0xa8, 0xa8, 0xb0]));
        },
    },
    Lesson {
        name: "normal-maps",
        title: "Normal maps",
        text: "A normal map stores which way the surface faces at each texel, so a flat wall is lit as if it had relief. \
               Only lighting per pixel can read it: a vertex has one normal for a whole patch.",
        look_for: "On the right, each brick's edges catch the light in turn. Both outlines are still those of a plain cube.",
        extra: Extra::Nothing,
        models: &["blinn-phong"],
        set_up: |plan| {
            world(plan).mesh.source = MeshSource::Shape(Shape::Bricks);
            world(plan).rotate = Vec3::new(18.0, -28.0, -8.0);
        },
    },
    Lesson {
        name: "mixed",
        title: "Mixed stages",
        text: "Engines do the main light per pixel, and the lesser ones per vertex. Here there are eight lights.",
        look_for: "In the middle the white highlight stays round, and only the coloured ones break up. \
                   Give the pixels more lights, and watch the time.",
        extra: Extra::PixelLights,
        models: &["blinn-phong"],
        set_up: |plan| {
            plan.set_stages(vec![
                LightingStage::Vertex,
                LightingStage::Mixed,
                LightingStage::Pixel,
            ]);
            world(plan).lights = (0..8).map(Light::to_add).collect();
            world(plan).mesh.triangles = Some(1000);
            world(plan).material.shininess = Some(120.0);
            world(plan).material.albedo = Some(Color::Srgb([0x90, 0x90, 0x98]));
        },
    },
    Lesson {
        name: "shadows",
        title: "Shadows",
        text: "A first pass stores the depth of all that the light sees. A pixel is in shadow if it lies behind that. \
               The mesh is drawn twice, and each pixel looks its shadow up, whatever the stage.",
        look_for: "On the right the knot shades its own loops. Compare the times, to see what that costs.",
        extra: Extra::Nothing,
        models: &["blinn-phong"],
        set_up: |plan| {
            smooth(plan);
            world(plan).mesh.source = MeshSource::Shape(Shape::Knot);
            plan.versus.push(plan.first.changed(|it| it.settings.shadows = true));
        },
    },
    Lesson {
        name: "baked",
        title: "Baked light",
        text: "Matte light is the same from every side. So if nothing moves, it can be worked out once and kept \
               in a texture, the lightmap. Here that is eight lights and a shadow.",
        look_for: "Walk round it. The shadows agree, and the right one is far cheaper, but it has no highlights: \
                   those follow the eye. Give it one light per pixel, as games do.",
        extra: Extra::PixelLights,
        models: &["blinn-phong"],
        set_up: |plan| {
            plan.set_stages(vec![LightingStage::Pixel, LightingStage::Baked]);
            world(plan).mesh.source = MeshSource::Shape(Shape::Knot);
            world(plan).mesh.triangles = Some(4000);
            world(plan).lights = (0..8).map(Light::to_add).collect();
            world(plan).material.albedo = Some(Color::Srgb([0xb8, 0xb0, 0xa8]));
            (plan.first.settings.shadows, plan.first.settings.pixel_lights) = (true, Some(0));
        },
    },
    Lesson {
        name: "half",
        title: "Half precision",
        text: "Phones compute in 16-bit floats, which is up to twice as quick. But just below 1 they step by 0.0005, \
               and a highlight raises that number to a high power.",
        look_for: "At a shininess of 2,000 the right highlight breaks into bands. Lower it, and the two agree.",
        extra: Extra::Shininess,
        models: &["blinn-phong"],
        set_up: |plan| {
            smooth(plan);
            world(plan).material.shininess = Some(2000.0);
            world(plan).material.albedo = Some(Color::Srgb([0x30, 0x48, 0x80]));
            world(plan).lights[0].vector = Vec3::new(-0.02, 0.02, 1.0);
            world(plan).camera.fov = Some(4.0);
            plan.versus.push(plan.first.changed(|it| it.settings.precision = Precision::Half));
        },
    },
];

fn world(plan: &mut Plan) -> &mut World {
    &mut plan.first.world
}

/// One stage and a fine mesh, for steps that are about the model alone.
fn smooth(plan: &mut Plan) {
    plan.set_stages(vec![LightingStage::Pixel]);
    world(plan).mesh.triangles = Some(12_000);
}

/// The index of the step with this name, or this number counted from 1.
pub fn find(name: &str) -> Result<usize> {
    let found = LESSONS.iter().zip(1..).position(|(lesson, number): (_, u32)| {
        parse::is_name(name, lesson.name) || number.to_string() == name
    });
    found.with_context(|| {
        let names: Vec<&str> = LESSONS.iter().map(|lesson| lesson.name).collect();
        format!("give a number from 1 to {}, or one of {}", names.len(), names.join(", "))
    })
}

/// The plan of the step at `index`.
pub fn plan(index: usize) -> Plan {
    let mut plan = Plan::grid(LESSONS[index].models, &Plan::demo().stages());
    (LESSONS[index].set_up)(&mut plan);
    plan
}

/// Whether the step at `index` plots its model's lobes.
pub(super) fn has_lobes(index: usize) -> bool {
    matches!(LESSONS[index].extra, Extra::Lobes)
}

/// A plan in which `mistake` is plain to see.
pub fn mistake_plan(mistake: Mistake) -> Plan {
    let mut plan = Plan::grid(&["blinn-phong"], &Plan::demo().stages());
    plan.presentation.mistake = Some(mistake);
    let world = world(&mut plan);
    world.mesh.triangles = Some(6000);
    match mistake {
        Mistake::Unnormalized => world.mesh.triangles = Some(200),
        Mistake::ModelMatrix => world.scale = Vec3::new(1.0, 0.4, 1.0),
        Mistake::Gamma => {}
        Mistake::UnlitHighlight => {
            world.material.shininess = Some(6.0);
            world.lights[0].vector = Vec3::new(-0.7, 0.3, -0.6);
        }
    }
    plan
}
