//! Labels, which name only what differs.

use std::ffi::OsString;
use std::path::Path;

use super::option::{Arity, NO_VALUES};
use super::value::AUTO;
use super::{SceneOption, table};
use crate::scene::lightmap::BakeTarget;
use crate::scene::text::printable;
use crate::scene::{Experiment, LightingStage, MeshSource, Setup, Shape, parse};

/// Options whose values need no name before them.
const SELF_EXPLAINING: [&str; 3] = ["model", "stage", "mesh"];

/// Options that only some stages heed. Beside a stage's name, their defaults go without saying.
const OF_ONE_STAGE: [&str; 6] =
    ["pixel-lights", "vertex-highlights", "bake", "lightmap-size", "lightmap", "lightmap-encoding"];

/// A different label for each of `setups`. Where nothing differs, it is the option `otherwise`.
pub(super) fn labels(setups: &[Setup], otherwise: &str) -> Vec<String> {
    let differs = |option: &&SceneOption<Setup>| {
        setups.iter().any(|setup| option.get(setup) != option.get(&setups[0]))
    };
    let mut telling: Vec<&SceneOption<Setup>> = table::SETUP.iter().filter(differs).collect();
    // These two follow from the mesh, unless they are all that tells two set-ups apart.
    for name in ["fit-to", "triangles"] {
        let others: Vec<_> = telling.iter().copied().filter(|it| it.about.name != name).collect();
        if others.iter().any(|it| matches!(it.about.name, "mesh" | "node" | "without-node"))
            && are_distinct(&words_of(setups, &others))
        {
            telling = others;
        }
    }
    if telling.is_empty() {
        telling.extend(table::SETUP.iter().find(|option| option.about.name == otherwise));
    }
    let labels = words_of(setups, &telling);
    let numbered = |(index, label): (usize, &String)| match labels[..index]
        .iter()
        .filter(|earlier| *earlier == label)
        .count()
    {
        0 => label.clone(),
        earlier => format!("{label} ({})", earlier + 1),
    };
    labels.iter().enumerate().map(numbered).collect()
}

fn are_distinct<T: PartialEq>(items: &[T]) -> bool {
    items.iter().enumerate().all(|(index, item)| !items[..index].contains(item))
}

/// For each set-up, its values of the `options`.
fn words_of(setups: &[Setup], options: &[&SceneOption<Setup>]) -> Vec<String> {
    let (names_stage, default) =
        (options.iter().any(|it| it.about.name == "stage"), Setup::default());
    let label = |setup: &Setup| {
        let is_as_in =
            |other: &Setup, option: &SceneOption<Setup>| option.get(setup) == option.get(other);
        let is_implied = |option: &SceneOption<Setup>| {
            names_stage && OF_ONE_STAGE.contains(&option.about.name) && is_as_in(&default, option)
        };
        // A later set-up is the first with some changes, and need not repeat what only others change.
        let is_later = options.iter().any(|option| !is_as_in(&setups[0], option));
        let is_inherited = |option: &SceneOption<Setup>| {
            is_later
                && !SELF_EXPLAINING.contains(&option.about.name)
                && is_as_in(&setups[0], option)
        };
        let words: Vec<String> = options
            .iter()
            .filter(|it| !is_implied(it) && !is_inherited(it))
            .map(|option| words(option, setup, setups))
            .collect();
        printable(&words.join(", ")).into_owned()
    };
    setups.iter().map(label).collect()
}

fn words(option: &SceneOption<Setup>, setup: &Setup, all: &[Setup]) -> String {
    let (name, values) = (option.about.name, option.get(setup));
    let lengths_tell = || {
        let mut others = all.iter().map(|it| option.get(it));
        name.ends_with("light") && others.all(|it| it == values || it.len() != values.len())
    };
    match &values[..] {
        [] if name.ends_with("node") => "all nodes".into(),
        [] => format!("{name} {NO_VALUES}"),
        [value] if option.about.arity == Arity::Switch => {
            if value == "true" {
                name.into()
            } else {
                format!("no {name}")
            }
        }
        [value] if value == AUTO => format!("default {name}"),
        [_] if lengths_tell() && all.len() > 1 => format!("1 {name}"),
        _ if values.len() > 1 && lengths_tell() => format!("{} {name}s", values.len()),
        _ => {
            let others: Vec<OsString> = all.iter().flat_map(|it| option.get(it)).collect();
            let short = |value: &OsString| match (option.about.is_path)(value) {
                true => shortest_name(Path::new(value), &others),
                false => rounded(&value.to_string_lossy(), &others),
            };
            let values = values.iter().map(short).collect::<Vec<_>>().join(" ");
            if SELF_EXPLAINING.contains(&name) { values } else { format!("{name} {values}") }
        }
    }
}

/// A file's name, or its whole path where one of the `others` has the same name.
fn shortest_name(path: &Path, others: &[OsString]) -> String {
    let clash =
        others.iter().map(Path::new).any(|it| it != path && it.file_name() == path.file_name());
    path.file_name().filter(|_| !clash).unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// `value` with its numbers to two decimals, unless it would then read as one of the `others`.
fn rounded(value: &str, others: &[OsString]) -> String {
    let round = |text: &str| -> String {
        let piece = |piece: &str| {
            let number = piece.trim_end_matches([',', ':']);
            match number.parse::<f32>() {
                Ok(value) if value.abs() >= 0.1 => {
                    ((value * 100.0).round() / 100.0).to_string() + &piece[number.len()..]
                }
                _ => piece.to_owned(),
            }
        };
        text.split_inclusive([',', ':']).map(piece).collect()
    };
    let clash = others.iter().any(|it| it != value && round(&it.to_string_lossy()) == round(value));
    if clash { value.into() } else { round(value) }
}

/// In a few words, how `setup` lights its mesh more cheaply than `reference` does.
pub fn label_of_changes(reference: &Setup, setup: &Setup) -> String {
    let (Setup { world, settings }, mut words) = (setup, Vec::new());
    let lights = |count: u32| format!("{count} light{}", if count == 1 { "" } else { "s" });
    let stage = |stage: LightingStage| match stage {
        LightingStage::Mixed => format!("{} per pixel", lights(settings.pixel_lights())),
        LightingStage::Baked => {
            let target = match settings.bake.target {
                BakeTarget::Lightmap => "a lightmap",
                BakeTarget::Vertex => "the vertices",
            };
            match settings.unbaked_lights() {
                0 => format!("light baked into {target}"),
                count => format!("{} per pixel and the rest baked into {target}", lights(count)),
            }
        }
        other => other.phrase().into(),
    };
    words.extend(
        (settings.model != reference.settings.model).then(|| settings.model.title().to_owned()),
    );
    words.push(stage(settings.stage));
    for (own, _) in LightingStage::NAMED {
        let count = settings.stage_of.iter().filter(|(_, stage)| *stage == own).count();
        words.extend((count > 0).then(|| {
            format!(
                "{count} material{} {}{}",
                if count == 1 { "" } else { "s" },
                if own == LightingStage::Mixed { "with " } else { "" },
                stage(own)
            )
        }));
    }
    let [mut before, mut after] = [reference, setup].map(|it| it.world.material.maps);
    let kinds = before.switches().into_iter().zip(after.switches());
    let dropped: Vec<&str> = kinds
        .filter(|((_, was_on), (_, is_on))| was_on != is_on)
        .map(|((name, _), _)| name)
        .collect();
    let others = [
        (
            world.mesh.max_edge != reference.world.mesh.max_edge,
            format!("edges split to {}", world.mesh.max_edge.unwrap_or_default()),
        ),
        (!settings.vertex_highlights, "no vertex highlights".into()),
        (!dropped.is_empty(), format!("no {} map", dropped.join(" or "))),
        (world.environment != reference.world.environment, "no environment".into()),
        (world.faces != reference.world.faces, "back faces culled".into()),
        (settings.precision != reference.settings.precision, "half precision".into()),
    ];
    words.extend(others.into_iter().filter_map(|(applies, text)| applies.then_some(text)));
    printable(&words.join(", ")).into_owned()
}

/// What to call the first mesh of `experiment` in a title.
pub fn asset_name(experiment: &Experiment) -> String {
    match &experiment.first().setup.world.mesh.source {
        MeshSource::Shape(shape) => parse::name_of(&Shape::NAMED, *shape).into(),
        MeshSource::File(path) => printable(&shortest_name(path, &[])).into_owned(),
    }
}
