//! The flags that describe set-ups. They all come from [`table`], so none is declared here.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{OsStringValueParser, PossibleValue, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};
use shadelab::options::{Arity, Description, Given, Request, scene_file, shell, table};
use shadelab::scene::parse;

/// Takes any text, and lists some `choices` for `--help` and the completions.
#[derive(Clone)]
struct Suggesting(Vec<&'static str>);

impl TypedValueParser for Suggesting {
    type Value = OsString;

    fn parse_ref(
        &self,
        command: &Command,
        flag: Option<&Arg>,
        text: &OsStr,
    ) -> Result<OsString, clap::Error> {
        OsStringValueParser::new().parse_ref(command, flag, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().map(PossibleValue::new)) as _)
    }
}

/// Takes the names in `table`, however they are spelled.
pub fn named<T: Copy + Send + Sync>(
    table: &'static [(T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    Suggesting(table.iter().map(|&(_, name)| name).collect())
        .try_map(|name| parse::named(table, &name.to_string_lossy()))
}

fn flag(about: &Description) -> Arg {
    let flag = Arg::new(about.name)
        .long(about.name)
        .help(about.help)
        .value_parser(Suggesting(about.choices.clone()));
    // Lets a value begin with a minus, as in `--light -1,1,1`.
    let numeric = ["X,Y", "U,V", "A,B,C", "COLOR", "N", "DEG"];
    let flag =
        flag.allow_hyphen_values(numeric.iter().any(|start| about.value_name.starts_with(start)));
    let may_be_path = (about.is_path)("a.glsl".as_ref());
    let flag = flag.value_hint(if may_be_path { ValueHint::AnyPath } else { ValueHint::Other });
    match about.arity {
        Arity::Switch => flag
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true"),
        Arity::One if !matches!(about.name, "model" | "stage") => flag.value_name(about.value_name),
        _ => flag.value_name(about.value_name).action(ArgAction::Append),
    }
}

/// The options of a set-up or, if `PRESENTATION`, those of a presentation.
#[derive(Default, PartialEq)]
pub struct Options<const PRESENTATION: bool>(pub Vec<Given>);

impl<const PRESENTATION: bool> Options<PRESENTATION> {
    fn described() -> Vec<&'static Description> {
        match PRESENTATION {
            true => table::PRESENTATION.iter().map(|option| &option.about).collect(),
            false => table::SETUP.iter().map(|option| &option.about).collect(),
        }
    }
}

impl<const PRESENTATION: bool> Args for Options<PRESENTATION> {
    fn augment_args(command: Command) -> Command {
        let heading = if PRESENTATION { "Ways to look" } else { "Scene" };
        command.args(Self::described().into_iter().map(|about| flag(about).help_heading(heading)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const PRESENTATION: bool> FromArgMatches for Options<PRESENTATION> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |about: &'static Description| {
            matches
                .get_many::<OsString>(about.name)
                .into_iter()
                .flatten()
                .map(|value| Given::new(about.name, value))
        };
        Ok(Self(Self::described().into_iter().flat_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

/// What every command that draws takes.
#[derive(Args, Default, PartialEq)]
pub struct SceneFlags {
    /// One more set-up: the first, with these scene flags over it, such as "--msaa 4"; repeatable
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    vs: Vec<String>,
    /// Open a scene file; flags beat it
    #[arg(long, value_name = "FILE.toml")]
    pub scene: Option<PathBuf>,
    /// Save the set-ups as a scene file
    #[arg(long, value_name = "FILE.toml")]
    pub save_scene: Option<PathBuf>,
    #[command(flatten)]
    options: Options<false>,
}

impl SceneFlags {
    /// What the scene file asks for, and then what these flags and the `presentation` ones do.
    pub fn requests(&self, presentation: &[Given]) -> Result<Vec<Request>> {
        let versus =
            self.vs.iter().map(|text| shell::parse_versus(text, &format!("--vs \"{text}\"")));
        let typed = Request {
            options: [&self.options.0, presentation].concat(),
            versus: versus.collect::<Result<_>>()?,
        };
        Ok(self
            .scene
            .as_deref()
            .map(scene_file::read)
            .transpose()?
            .into_iter()
            .chain([typed])
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use glam::{UVec2, Vec3};
    use shadelab::options::Plan;
    use shadelab::scene::mesh::Faces;
    use shadelab::scene::*;

    use super::*;
    use crate::cli::arguments::Cli;

    fn random_setup(rng: &mut fastrand::Rng, folder: &std::path::Path) -> Setup {
        let [a, b, c, d, e] =
            [(); 5].map(|()| Vec3::from([(); 3].map(|()| 20.0 * rng.f32() - 10.0)));
        let colors = [Color::Linear(a.abs()), Color::Srgb([rng.u8(..), 0, 255]), Color::WHITE];
        let color = |rng: &mut fastrand::Rng| rng.choice(colors).unwrap();
        let point = Light { kind: LightKind::Point, ..Light::toward(b, color(rng)) };
        let spot = Light { range: Some(2.5), ..point.as_kind(LightKind::Spot) };
        let mut setup = Setup::default();
        let Setup { world, settings } = &mut setup;
        if rng.bool() {
            world.mesh.source =
                MeshSource::File(folder.join(rng.choice(["-it's $a \"b.obj", "#2.glb"]).unwrap()));
            world.mesh.fit_to = rng.bool().then(|| folder.join("other.obj"));
        } else {
            world.mesh.source = MeshSource::Shape(rng.choice([Shape::Knot, Shape::Cube]).unwrap());
            world.mesh.triangles = rng.choice([None, Some(500), Some(900)]).unwrap();
        }
        (world.mesh.subdivide, world.mesh.max_edge) = (rng.u32(0..3), rng.bool().then_some(0.25));
        world.mesh.assets =
            ["a", "b c"][..rng.usize(0..3)].iter().map(|name| folder.join(name)).collect();
        world.faces = rng.choice([None, Some(Faces::Both), Some(Faces::Front)]).unwrap();
        (world.scale, world.rotate, world.ambient, world.background) =
            (c, d, rng.bool().then(|| color(rng)), color(rng));
        let environments = [EnvironmentSource::None, EnvironmentSource::File(folder.join("a.hdr"))];
        world.environment = rng.choice(environments).filter(|_| rng.bool());
        world.material.maps.switches().into_iter().for_each(|(_, on)| *on = rng.bool());
        (settings.shadows, settings.vertex_highlights) = (rng.bool(), rng.bool());
        settings.pixel_lights = rng.bool().then(|| rng.u32(0..40));
        settings.precision = rng.choice(Precision::NAMED).unwrap().0;
        settings.set_stage_of("a=b, c", rng.bool().then_some(LightingStage::Mixed));
        let [eye, target, up] = [e, a, b].map(|it| rng.bool().then_some(it.as_dvec3()));
        let fov = rng.bool().then(|| 1.0 + 170.0 * rng.f32());
        world.camera = CameraChoice { from_file: None, eye, target, up, fov };
        world.units = rng.choice(mesh::Units::NAMED).unwrap().0;
        if world.mesh.file().is_some() {
            let names = ["007", "-a b*", "1.5"].map(String::from);
            world.camera.from_file = rng.bool().then(|| rng.choice(names.clone()).unwrap());
            world.file_lights = rng.bool();
            [world.mesh.nodes, world.mesh.without_nodes] =
                [(); 2].map(|()| names[rng.usize(0..=3)..].to_vec());
        }
        let lights = [
            vec![],
            vec![Light::RIG[0]],
            vec![Light::RIG[1]],
            vec![Light::RIG[0], point],
            vec![point],
            vec![point, spot],
        ];
        world.lights = rng.choice(lights).unwrap();
        let material = &mut world.material;
        [material.albedo, material.specular, material.emission] =
            [(); 3].map(|()| rng.bool().then(|| color(rng)));
        (material.shininess, material.roughness) =
            (rng.bool().then(|| 100.0 * rng.f32()), rng.bool().then(|| rng.f32()));
        material.custom = rng.bool().then(|| e.extend(1.0));
        let textures =
            [None, Some(TextureSource::Checker), Some(TextureSource::File(folder.join("é #.png")))];
        material.texture = rng.choice(textures).unwrap();
        (material.tiling, material.offset) = (a.truncate(), b.truncate());
        material.ramp = rng.bool().then(|| folder.join("auto"));
        settings.model = rng.choice(LightingModel::built_in()).unwrap();
        settings.bake.size = rng.bool().then_some(64);
        settings.bake.encoding = rng.choice(lightmap::Encoding::built_in()).unwrap();
        match rng.u8(..3) {
            0 => settings.bake.target = lightmap::BakeTarget::Vertex,
            1 => settings.bake.lightmap = vec![folder.join("a b.exr"), folder.join("b.png")],
            _ => {}
        }
        settings.size = rng.bool().then(|| UVec2::new(rng.u32(1..999), 7));
        (settings.layers, settings.msaa) = (rng.u32(1..4), rng.choice([1, 4]).unwrap());
        settings.color_space = rng.choice(ColorSpace::NAMED).unwrap().0;
        setup
    }

    #[test]
    fn any_plan_comes_back_from_its_own_command_line_and_its_own_scene_file() {
        let (mut rng, folder) = (fastrand::Rng::with_seed(9), tempfile::tempdir().unwrap());
        let folder = &folder.path().canonicalize().unwrap();
        for _ in 0..200 {
            let plan = Plan {
                first: random_setup(&mut rng, folder),
                other_models: vec![LightingModel::unlit()],
                other_stages: vec![LightingStage::Vertex],
                versus: (0..rng.usize(0..3)).map(|_| random_setup(&mut rng, folder)).collect(),
                presentation: Presentation {
                    compare: rng.choice(Compare::NAMED).unwrap().0,
                    wipe: rng.f32(),
                    term: rng.choice(Term::NAMED).unwrap().0,
                    wireframe: rng.bool(),
                    mistake: rng.bool().then(|| rng.choice(Mistake::NAMED).unwrap().0),
                },
            };
            let typed =
                Cli::try_parse_from(shlex::split(&plan.command(&[])).unwrap()).unwrap().view;
            let requests = typed.scene.requests(&typed.presentation.0).unwrap();
            assert_eq!(Plan::demo().with(&requests).unwrap(), plan);

            let path = folder.join("scene.toml");
            std::fs::write(&path, scene_file::write(&plan.request(), folder).unwrap()).unwrap();
            assert_eq!(Plan::demo().with(&[scene_file::read(&path).unwrap()]).unwrap(), plan);
        }
    }
}
