//! The flags that describe a scene. `scene/command.rs` writes them back.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::{UVec2, Vec2, Vec3, Vec4};
use shadelab::import;
use shadelab::scene::mesh::Faces;
use shadelab::scene::{
    Color, ColorSpace, Compare, Light, LightKind, LightingModel, LightingStage, MeshSource,
    Mistake, Scene, Shape, Term, TextureSource, parse,
};

use super::usage;

/// Takes the names in `table`, which `--help` and the completions then list.
pub fn named<T: Copy + Send + Sync>(
    table: &'static [(T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(table.iter().map(|&(_, name)| name))
        .try_map(|name| parse::named(table, &name))
}

fn vector<const N: usize, T: From<[f32; N]>>(text: &str) -> Result<T> {
    Ok(parse::numbers(text)?.into())
}

fn number(text: &str) -> Result<f32> {
    parse::numbers(text).map(|[number]| number)
}

/// Lets a value begin with a minus, as in `--light -1,1,1`.
fn allow_negative(flag: clap::Arg) -> clap::Arg {
    let name = flag.get_value_names().map_or("", |names| names[0].as_str());
    let numeric = ["X,Y", "U,V", "A,B,C", "COLOR", "NUMBER", "DEG"]
        .iter()
        .any(|start| name.starts_with(start));
    if numeric { flag.allow_hyphen_values(true) } else { flag }
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Scene", mut_args = allow_negative)]
pub struct SceneFlags {
    /// The rows: lambert, half-lambert, toon, phong, blinn-phong, ggx, unlit, all, or a .glsl file
    /// [default: lambert,half-lambert,blinn-phong]
    #[arg(long, value_name = "A,B")]
    pub model: Vec<String>,
    /// The columns [default: vertex,pixel]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = named(&LightingStage::NAMED))]
    stage: Vec<LightingStage>,
    /// sphere, torus, knot, cube, plane, or an OBJ, glTF, PLY or STL file [default: sphere]
    #[arg(long, value_name = "NAME|FILE")]
    mesh: Option<PathBuf>,
    /// About how many triangles, for a built-in mesh
    #[arg(long, value_name = "N")]
    triangles: Option<u64>,
    /// Split each triangle in four, K times
    #[arg(long, value_name = "K")]
    subdivide: Option<u32>,
    /// Cull back faces, or light them too [default: front for a closed mesh]
    #[arg(long, value_parser = named(&Faces::NAMED))]
    faces: Option<Faces>,
    /// Scale the mesh
    #[arg(long, value_name = "X,Y,Z", value_parser = vector::<3, Vec3>)]
    scale: Option<Vec3>,
    /// Then turn it by degrees about X, Y and Z
    #[arg(long, value_name = "X,Y,Z", value_parser = vector::<3, Vec3>)]
    rotate: Option<Vec3>,
    /// Where the camera is; it looks at the origin [default: 0,0,3]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector::<3, Vec3>)]
    camera: Option<Vec3>,
    /// The vertical field of view [default: 45]
    #[arg(long, value_name = "DEG", value_parser = number)]
    fov: Option<f32>,
    /// The direction toward a directional light; repeatable, up to four lights in all
    #[arg(long, value_name = "X,Y,Z[:COLOR]", value_parser = |text: &str| Light::parse(LightKind::Directional, text))]
    light: Vec<Light>,
    /// The position of a light that falls off as 1/d²; repeatable
    #[arg(long, value_name = "X,Y,Z[:COLOR]", value_parser = |text: &str| Light::parse(LightKind::Point, text))]
    point_light: Vec<Light>,
    /// Light from everywhere. A colour is linear R,G,B, one number for grey, or sRGB #rrggbb
    #[arg(long, value_name = "COLOR")]
    ambient: Option<Color>,
    /// The surface's colour, which multiplies any texture
    #[arg(long, value_name = "COLOR")]
    albedo: Option<Color>,
    /// The highlight's colour [default: 1; 0.04 for ggx]
    #[arg(long, value_name = "COLOR")]
    specular: Option<Color>,
    /// Light that the surface gives off [default: 0]
    #[arg(long, value_name = "COLOR")]
    emission: Option<Color>,
    /// What is behind the mesh
    #[arg(long, value_name = "COLOR")]
    background: Option<Color>,
    /// The highlight's exponent [default: 30 for phong, 48 for blinn-phong]
    #[arg(long, value_name = "NUMBER", value_parser = number)]
    shininess: Option<f32>,
    /// The roughness of ggx, from 0 to 1 [default: 0.4]
    #[arg(long, value_name = "NUMBER", value_parser = number)]
    roughness: Option<f32>,
    /// Four numbers for your own model
    #[arg(long, value_name = "A,B,C,D", value_parser = vector::<4, Vec4>)]
    custom: Option<Vec4>,
    /// A PNG or JPEG albedo texture, or a checkerboard
    #[arg(long, value_name = "FILE|checker")]
    texture: Option<PathBuf>,
    /// How often the texture repeats [default: 1,1]
    #[arg(long, value_name = "U,V", value_parser = vector::<2, Vec2>)]
    tiling: Option<Vec2>,
    /// How far it is shifted [default: 0,0]
    #[arg(long, value_name = "U,V", value_parser = vector::<2, Vec2>)]
    offset: Option<Vec2>,
    /// An image for toon to read, dark side at the left
    #[arg(long, value_name = "FILE")]
    ramp: Option<PathBuf>,
    /// One cell, or the timed target [default: 800x600; a grid fits 1280x720]
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    size: Option<UVec2>,
    /// Draw the mesh N times over, back to front [default: 1]
    #[arg(long, value_name = "N")]
    layers: Option<u32>,
    /// gamma decodes and encodes nothing [default: linear]
    #[arg(long, value_name = "SPACE", value_parser = named(&ColorSpace::NAMED))]
    color_space: Option<ColorSpace>,
    /// Samples a pixel [default: 1]
    #[arg(long, value_name = "1|4")]
    msaa: Option<u32>,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Ways to look")]
pub struct LookFlags {
    /// How the stages are set against each other [default: grid]
    #[arg(long, value_name = "WAY", value_parser = named(&Compare::NAMED))]
    compare: Option<Compare>,
    /// Where the wipe stands, from 0 to 1 [default: 0.5]
    #[arg(long, value_name = "SHARE", value_parser = number)]
    wipe: Option<f32>,
    /// Show one part of the lighting alone [default: all]
    #[arg(long, value_parser = named(&Term::NAMED))]
    term: Option<Term>,
    /// Draw the triangles' edges on top
    #[arg(long)]
    wireframe: bool,
    /// Show a classic mistake beside the right picture
    #[arg(long, value_parser = named(&Mistake::NAMED))]
    mistake: Option<Mistake>,
}

fn set<T>(field: &mut T, flag: Option<T>) {
    if let Some(value) = flag {
        *field = value;
    }
}

impl LookFlags {
    pub fn over(&self, mut scene: Scene) -> Scene {
        let look = &mut scene.look;
        set(&mut look.compare, self.compare);
        set(&mut look.wipe, self.wipe);
        set(&mut look.term, self.term);
        look.wireframe |= self.wireframe;
        look.mistake = self.mistake.or(look.mistake);
        scene
    }
}

impl SceneFlags {
    /// `scene` with these flags applied, and checked.
    pub fn over(&self, mut scene: Scene) -> Result<Scene> {
        set(&mut scene.stages, (!self.stage.is_empty()).then(|| self.stage.clone()));
        if let Some(mesh) = &self.mesh {
            (scene.mesh, scene.triangles) = (mesh_source(mesh)?, None);
        }
        if let Some(triangles) = self.triangles {
            shadelab::scene::limits::check_triangles(triangles).map_err(usage)?;
            scene.triangles = Some(triangles as u32);
        }
        set(&mut scene.subdivide, self.subdivide);
        set(&mut scene.faces, self.faces.map(Some));
        set(&mut scene.scale, self.scale);
        set(&mut scene.rotate, self.rotate);
        set(&mut scene.camera.eye, self.camera);
        set(&mut scene.camera.fov, self.fov);
        let lights = [&self.light[..], &self.point_light].concat();
        set(&mut scene.lights, (!lights.is_empty()).then_some(lights));
        set(&mut scene.ambient, self.ambient);
        set(&mut scene.background, self.background);
        set(&mut scene.albedo, self.albedo.map(Some));
        set(&mut scene.specular, self.specular.map(Some));
        set(&mut scene.emission, self.emission.map(Some));
        set(&mut scene.shininess, self.shininess.map(Some));
        set(&mut scene.roughness, self.roughness.map(Some));
        set(&mut scene.custom, self.custom.map(Some));
        let texture = |path: PathBuf| {
            if path.as_os_str() == "checker" {
                TextureSource::Checker
            } else {
                TextureSource::File(path)
            }
        };
        set(&mut scene.texture, self.texture.clone().map(texture).map(Some));
        set(&mut scene.tiling, self.tiling);
        set(&mut scene.offset, self.offset);
        set(&mut scene.ramp, self.ramp.clone().map(Some));
        set(&mut scene.size, self.size.map(Some));
        set(&mut scene.layers, self.layers);
        set(&mut scene.color_space, self.color_space);
        set(&mut scene.msaa, self.msaa);
        scene.check().map_err(usage)?;
        set(&mut scene.models, (!self.model.is_empty()).then(|| models(&self.model)).transpose()?);
        Ok(scene)
    }
}

fn mesh_source(name: &Path) -> Result<MeshSource> {
    match parse::named(&Shape::NAMED, &name.to_string_lossy()) {
        Ok(shape) => Ok(MeshSource::Shape(shape)),
        Err(error) if name.extension().is_none() && !name.exists() => {
            Err(usage(format!("--mesh {error}, nor a file")))
        }
        Err(_) => Ok(MeshSource::File(name.into())),
    }
}

fn models(values: &[String]) -> Result<Vec<LightingModel>> {
    let mut models = Vec::new();
    for value in values {
        // A file's name may have a comma in it.
        let whole = Path::new(value).is_file();
        for name in value.split(|c| c == ',' && !whole) {
            match name {
                "all" => models.extend(LightingModel::built_in()),
                _ if LightingModel::is_file(name) => models.push(import::model(name)?),
                _ => models.push(LightingModel::named(name).map_err(usage)?),
            }
        }
    }
    Ok(models)
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use shadelab::scene::Look;

    use super::*;
    use crate::cli::arguments::Cli;

    #[test]
    fn any_scene_comes_back_from_its_own_command_line() {
        let mut rng = fastrand::Rng::with_seed(9);
        for _ in 0..300 {
            let mut v = || Vec3::from([(); 3].map(|()| 20.0 * rng.f32() - 10.0));
            let [a, b, c, d, e] = [v(), v(), v(), v(), v()];
            let colors = [Color::Linear(a.abs()), Color::Srgb([rng.u8(..), 0, 255]), Color::WHITE];
            let color = |rng: &mut fastrand::Rng| rng.choice(colors).unwrap();
            let point = Light { kind: LightKind::Point, vector: b, color: color(&mut rng) };
            let mut scene = Scene {
                models: vec![
                    rng.choice(LightingModel::built_in()).unwrap(),
                    LightingModel::unlit(),
                ],
                stages: vec![LightingStage::Pixel, LightingStage::Vertex],
                mesh: rng
                    .choice([
                        MeshSource::Shape(Shape::Knot),
                        MeshSource::File("-it's $a b.obj".into()),
                    ])
                    .unwrap(),
                subdivide: rng.u32(0..3),
                faces: rng.choice([None, Some(Faces::Both), Some(Faces::Front)]).unwrap(),
                scale: c,
                rotate: d,
                lights: rng
                    .choice([vec![Light::RIG[0]], vec![Light::RIG[0], point], vec![point]])
                    .unwrap(),
                ambient: color(&mut rng),
                background: color(&mut rng),
                albedo: rng.bool().then(|| color(&mut rng)),
                specular: rng.bool().then(|| color(&mut rng)),
                emission: rng.bool().then(|| color(&mut rng)),
                shininess: rng.bool().then(|| 100.0 * rng.f32()),
                roughness: rng.bool().then(|| rng.f32()),
                custom: rng.bool().then(|| e.extend(1.0)),
                texture: rng
                    .choice([
                        None,
                        Some(TextureSource::Checker),
                        Some(TextureSource::File("é #.png".into())),
                    ])
                    .unwrap(),
                tiling: a.truncate(),
                offset: b.truncate(),
                ramp: rng.bool().then(|| "ramp.png".into()),
                size: rng.bool().then(|| UVec2::new(rng.u32(1..999), 7)),
                layers: rng.u32(1..4),
                color_space: rng.choice(ColorSpace::NAMED).unwrap().0,
                msaa: rng.choice([1, 4]).unwrap(),
                look: Look {
                    compare: rng.choice(Compare::NAMED).unwrap().0,
                    wipe: rng.f32(),
                    term: rng.choice(Term::NAMED).unwrap().0,
                    wireframe: rng.bool(),
                    mistake: rng.bool().then(|| rng.choice(Mistake::NAMED).unwrap().0),
                },
                ..Default::default()
            };
            (scene.camera.eye, scene.camera.fov) = (e, 1.0 + 170.0 * rng.f32());
            let flags =
                Cli::try_parse_from(shlex::split(&scene.command(&[])).unwrap()).unwrap().view;
            assert_eq!(flags.scene.over(flags.look.over(Scene::default())).unwrap(), scene);
        }
    }
}
