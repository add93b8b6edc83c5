//! Every option of a set-up and of a presentation. To add one, give it a field and a row here.
//!
//! Options are applied in this order, whatever order they were typed in.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};

use super::option::{Description, NO_VALUES, SceneOption, field};
use super::value::Value;
use crate::import;
use crate::scene::lightmap::Encoding;
use crate::scene::{
    CameraChoice, Light, LightKind, LightingModel, MeshSource, Presentation, Setup, limits, parse,
};

/// The options that decide a picture.
#[rustfmt::skip]
pub static SETUP: LazyLock<Vec<SceneOption<Setup>>> = LazyLock::new(|| {
    type Row = SceneOption<Setup>;
    vec![
        Row::new("model", "A,B", field!(settings.model),
            "lambert, half-lambert, toon, phong, blinn-phong, ggx, unlit, all, or a .glsl file"),
        Row::new("stage", "A,B", field!(settings.stage),
            "Where the lighting is computed"),
        Row::repeated("stage-of", "MATERIAL=STAGE",
            |it| it.settings.stage_of.iter().map(|(name, stage)| format!("{name}={}", stage.name()).into()).collect(),
            set_stage_of,
            |it| it.settings.stage_of.clear(),
            "Give one of the mesh's materials a stage of its own; repeatable"),
        Row::new("pixel-lights", "N", field!(settings.pixel_lights),
            "How many lights the mixed and baked stages do per pixel [default: 1; 0 for baked]"),
        Row::new("bake", "INTO", field!(settings.bake.target),
            "What the baked stage keeps its light in [default: lightmap]"),
        Row::new("lightmap-size", "N", field!(settings.bake.size),
            "The side of the lightmap that it bakes [default: 1024]"),
        Row::repeated("lightmap", "A[,B]",
            |it| it.settings.bake.lightmap.iter().map(PathBuf::text).collect(),
            add_lightmap,
            |it| it.settings.bake.lightmap.clear(),
            "Your own lightmap for the baked stage, on the second set of UVs or the only one")
            .of_paths(),
        Row::new("lightmap-encoding", "NAME|FILE", field!(settings.bake.encoding),
            "hdr, dldr, rgbm, directional, dual, or a .glsl file [default: hdr]"),
        Row::new("vertex-highlights", "on|off", field!(settings.vertex_highlights),
            "off gives lights that are done per vertex their diffuse term only [default: on]")
            .written_by(|it| if it.settings.vertex_highlights { "on" } else { "off" }.into()),
        Row::new("shadows", "", field!(settings.shadows),
            "Let the first directional light cast shadows"),
        Row::new("precision", "BITS", field!(settings.precision),
            "half runs the model in 16-bit floats [default: full]"),
        Row::new("mesh", "NAME|FILE", field!(world.mesh.source),
            "sphere, torus, knot, cube, plane, bricks, or a mesh file [default: sphere]")
            .set_by(|it, text| MeshSource::parse(text).map(|source| it.world.mesh.set_source(source))),
        Row::new("triangles", "N", field!(world.mesh.triangles),
            "About how many triangles, for a built-in mesh, such as 500 or 10k")
            .set_by(set_triangles),
        Row::new("subdivide", "K", field!(world.mesh.subdivide),
            "Split each triangle in four, K times"),
        Row::new("max-edge", "LENGTH", field!(world.mesh.max_edge),
            "Split only the edges that are longer than this share of the mesh's radius"),
        Row::repeated("assets", "DIR",
            |it| it.world.mesh.assets.iter().map(PathBuf::text).collect(),
            |it, text| PathBuf::parse(text).map(|folder| it.world.mesh.assets.push(folder)),
            |it| it.world.mesh.assets.clear(),
            "Let a mesh read materials and textures from under this folder too; repeatable")
            .of_paths(),
        Row::repeated("node", "NAME,…",
            |it| it.world.mesh.nodes.iter().map(Value::text).collect(),
            |it, text| add_names(&mut it.world.mesh.nodes, text),
            |it| it.world.mesh.nodes.clear(),
            "Draw only these nodes or OBJ objects; * stands for any text"),
        Row::repeated("without-node", "NAME,…",
            |it| it.world.mesh.without_nodes.iter().map(Value::text).collect(),
            |it, text| add_names(&mut it.world.mesh.without_nodes, text),
            |it| it.world.mesh.without_nodes.clear(),
            "Draw all but these"),
        Row::new("units", "UNITS", field!(world.units),
            "file leaves the mesh where it is, so the camera and lights take its coordinates [default: fit]"),
        Row::new("fit-to", "FILE", field!(world.mesh.fit_to),
            "Centre and scale the mesh as this one is [default: itself; in --vs, the first mesh]"),
        Row::new("faces", "SIDES", field!(world.faces),
            "Cull back faces, or light them too [default: front for a closed mesh]"),
        Row::new("scale", "X,Y,Z", field!(world.scale),
            "Scale the mesh; one number scales it evenly")
            .set_by(|it, text| parse::factors(&text.to_string_lossy()).map(|scale| it.world.scale = scale.into())),
        Row::new("rotate", "X,Y,Z", field!(world.rotate),
            "Then turn it by degrees about X, Y and Z"),
        Row::new("file-camera", "NAME|INDEX", field!(world.camera.from_file),
            "Look through one of the mesh file's cameras, counted from 0")
            .set_by(set_file_camera),
        Row::new("camera", "X,Y,Z", field!(world.camera.eye),
            "Where the camera is [default: 0,0,3, or wherever frames the mesh]"),
        Row::new("target", "X,Y,Z", field!(world.camera.target),
            "What it looks at [default: the origin]"),
        Row::new("up", "X,Y,Z", field!(world.camera.up),
            "The direction that is up in the picture [default: 0,1,0]"),
        Row::new("fov", "DEG", field!(world.camera.fov),
            "The vertical field of view [default: 45]"),
        Row::new("file-lights", "", field!(world.file_lights),
            "Use the mesh file's lights in place of the default one, scaled to a good exposure"),
        Row::repeated("light", "X,Y,Z[:COLOR]",
            |it| lights(it, LightKind::Directional),
            |it, text| add_light(it, LightKind::Directional, text),
            |it| it.world.lights.clear(),
            "The direction toward a directional light; repeatable, up to 32 lights in all"),
        Row::repeated("point-light", "X,Y,Z[:COLOR[:RANGE]]",
            |it| lights(it, LightKind::Point),
            |it, text| add_light(it, LightKind::Point, text),
            |it| it.world.lights.clear(),
            "The position of a light that falls off as 1/d²; repeatable"),
        Row::repeated("spot-light", "X,Y,Z:DX,DY,DZ:INNER,OUTER[:COLOR[:RANGE]]",
            |it| lights(it, LightKind::Spot),
            |it, text| add_light(it, LightKind::Spot, text),
            |it| it.world.lights.clear(),
            "A point light that shines along D, and fades between two angles from there; repeatable"),
        Row::new("environment", "none|studio|FILE", field!(world.environment),
            "Light from all round, from an .hdr panorama [default: studio for a mesh with metal, unless --ambient is given]"),
        Row::new("ambient", "COLOR", field!(world.ambient),
            "Light from everywhere. A colour is linear R,G,B, one number for grey, or sRGB #rrggbb"),
        Row::new("background", "COLOR", field!(world.background),
            "What is behind the mesh"),
        Row::new("albedo", "COLOR", field!(world.material.albedo),
            "The surface's colour, which multiplies any texture"),
        Row::new("specular", "COLOR", field!(world.material.specular),
            "The highlight's colour [default: 1; 0.04 for ggx]"),
        Row::new("emission", "COLOR", field!(world.material.emission),
            "Light that the surface gives off [default: 0]"),
        Row::new("shininess", "NUMBER", field!(world.material.shininess),
            "The highlight's exponent [default: 30 for phong, 48 for blinn-phong]"),
        Row::new("roughness", "NUMBER", field!(world.material.roughness),
            "The roughness of ggx, from 0 to 1 [default: 0.4]"),
        Row::new("custom", "A,B,C,D", field!(world.material.custom),
            "Four numbers for your own model"),
        Row::new("texture", "FILE|checker", field!(world.material.texture),
            "An albedo texture, or a checkerboard"),
        Row::new("tiling", "U,V", field!(world.material.tiling),
            "How often the texture repeats [default: 1]")
            .set_by(|it, text| parse::factors(&text.to_string_lossy()).map(|tiling| it.world.material.tiling = tiling.into())),
        Row::new("offset", "U,V", field!(world.material.offset),
            "How far it is shifted [default: 0,0]"),
        Row::new("maps", "all|none|LIST", field!(world.material.maps),
            "Which of the mesh's normal, roughness, occlusion and emission maps are drawn [default: all]"),
        Row::new("ramp", "FILE", field!(world.material.ramp),
            "An image for toon to read, dark side at the left"),
        Row::new("size", "WxH", field!(settings.size),
            "One cell, or the timed target [default: 800x600; a grid fits 1280x720]"),
        Row::new("layers", "N", field!(settings.layers),
            "Draw the mesh N times over, back to front [default: 1]"),
        Row::new("color-space", "SPACE", field!(settings.color_space),
            "gamma decodes and encodes nothing [default: linear]"),
        Row::new("msaa", "1|4", field!(settings.msaa),
            "Samples a pixel [default: 1]")
            .set_by(set_msaa),
    ]
});

/// The options that decide how set-ups are shown.
#[rustfmt::skip]
pub static PRESENTATION: LazyLock<Vec<SceneOption<Presentation>>> = LazyLock::new(|| {
    type Row = SceneOption<Presentation>;
    vec![
        Row::new("compare", "WAY", field!(compare),
            "How the set-ups are set against each other [default: grid]"),
        Row::new("wipe", "NUMBER", field!(wipe),
            "Where the wipe stands, from 0 to 1 [default: 0.5]"),
        Row::new("term", "TERM", field!(term),
            "Show one part of the lighting alone [default: all]"),
        Row::new("wireframe", "", field!(wireframe),
            "Draw the triangles' edges on top"),
        Row::new("mistake", "MISTAKE", field!(mistake),
            "Show a classic mistake beside the right picture"),
    ]
});

/// The option of either table that has this name.
pub fn find(name: &str) -> Option<&'static Description> {
    let setup = SETUP.iter().map(|option| &option.about);
    setup.chain(PRESENTATION.iter().map(|option| &option.about)).find(|about| about.name == name)
}

impl Value for LightingModel {
    fn parse(text: &OsStr) -> Result<Self> {
        let name = text.to_string_lossy();
        if Self::is_file(&name) { import::model(&name) } else { Self::named(&name) }
    }

    fn text(&self) -> OsString {
        self.name.clone().into()
    }

    fn is_path(text: &OsStr) -> bool {
        Self::is_file(&text.to_string_lossy())
    }
}

impl Value for Encoding {
    fn parse(text: &OsStr) -> Result<Self> {
        let name = text.to_string_lossy();
        if Self::is_path(text) { Self::new(import::model(&name)?) } else { Self::named(&name) }
    }

    fn text(&self) -> OsString {
        self.file.text()
    }

    fn is_path(text: &OsStr) -> bool {
        LightingModel::is_path(text)
    }
}

fn add_lightmap(setup: &mut Setup, text: &OsStr) -> Result<()> {
    // A file's name may have a comma in it.
    let paths = match text.to_str().filter(|text| !Path::new(text).is_file()) {
        Some(list) => list.split(',').map(|path| path.trim().into()).collect(),
        None => vec![PathBuf::from(text)],
    };
    setup.settings.bake.lightmap.extend(paths);
    Ok(())
}

fn set_triangles(setup: &mut Setup, text: &OsStr) -> Result<()> {
    // Checked before it is narrowed to 32 bits, so that an error has the user's own number.
    if let Ok(count) = parse::count(&text.to_string_lossy()) {
        limits::check_triangles(count)?;
    }
    Value::parse(text).map(|triangles| setup.world.mesh.triangles = triangles)
}

fn add_names(names: &mut Vec<String>, text: &OsStr) -> Result<()> {
    for name in text.to_string_lossy().trim_end_matches(',').split(',').map(str::trim) {
        ensure!(!name.is_empty(), "give names with commas between them, such as Body,Wheel*");
        names.push(name.into());
    }
    Ok(())
}

/// A file's camera replaces the whole of an earlier one. Flags given with it then change it.
fn set_file_camera(setup: &mut Setup, text: &OsStr) -> Result<()> {
    let from_file = if text == NO_VALUES { None } else { Value::parse(text)? };
    setup.world.camera = CameraChoice { from_file, ..Default::default() };
    Ok(())
}

fn set_stage_of(setup: &mut Setup, text: &OsStr) -> Result<()> {
    let text = text.to_string_lossy();
    let (name, stage) =
        text.rsplit_once('=').context("give MATERIAL=STAGE, such as Floor=vertex")?;
    setup.settings.set_stage_of(name, Some(Value::parse(stage.as_ref())?));
    Ok(())
}

fn set_msaa(setup: &mut Setup, text: &OsStr) -> Result<()> {
    let text = text.to_string_lossy().to_lowercase();
    let samples = if text == "off" { "1" } else { text.trim_matches(['x', '×']) };
    u32::parse(samples.as_ref()).map(|samples| setup.settings.msaa = samples)
}

fn lights(setup: &Setup, kind: LightKind) -> Vec<OsString> {
    setup.world.lights_of(kind).map(|light| light.to_string().into()).collect()
}

fn add_light(setup: &mut Setup, kind: LightKind, text: &OsStr) -> Result<()> {
    Light::parse(kind, &text.to_string_lossy()).map(|light| setup.world.lights.push(light))
}
