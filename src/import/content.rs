//! Loads the meshes and images that set-ups name, each only once.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Imported, Options};
use crate::scene::content::Original;
use crate::scene::rig::Rig;
use crate::scene::texture::{Texture, Wrap};
use crate::scene::{
    Content, Experiment, MeshChoice, MeshSource, Setup, TextureSource, limits, order,
};

/// Loads what the set-ups of `experiment` name and none of the `known` contents serves.
pub fn contents(experiment: &Experiment, known: &[Content]) -> Result<Vec<Content>> {
    let mut all = known.to_vec();
    let mut used = Vec::<Content>::new();
    for setup in experiment.setups() {
        if used.iter().any(|content| content.serves(setup)) {
            continue;
        }
        match all.iter().find(|content| content.serves(setup)) {
            Some(content) => used.push(content.clone()),
            None => {
                used.push(content(setup, &all)?);
                all.extend(used.last().cloned());
            }
        }
        limits::check_all_triangles(used.iter().map(|it| it.mesh.triangle_count() as u64).sum())?;
    }
    // A camera that the file lacks is found out now, and not in the middle of the work.
    for setup in experiment.setups() {
        all.iter().find(|content| content.serves(setup)).map(|it| it.fitted(setup)).transpose()?;
    }
    Ok(all.split_off(known.len()))
}

/// Loads what `setup` names, reusing what it can from the `known` contents.
pub fn content(setup: &Setup, known: &[Content]) -> Result<Content> {
    let (mesh, material) = (&setup.world.mesh, &setup.world.material);
    let with_texture =
        known.iter().find(|old| old.loaded_for.world.material.texture == material.texture);
    let texture = || match with_texture {
        Some(old) => Ok(old.texture.clone()),
        None => material.texture.as_ref().map(load_texture).transpose(),
    };
    let original = || match known.iter().find(|old| old.has_original_of(mesh)) {
        Some(old) => Ok(old.original.clone()),
        None => load_mesh(mesh, known).map(Arc::new),
    };
    let (texture, original) = rayon::join(texture, original);
    let (texture, original) = (texture?, original?);
    let ramp = match known.iter().find(|old| old.loaded_for.world.material.ramp == material.ramp) {
        Some(old) => old.ramp.clone(),
        None => load_ramp(material.ramp.as_deref())?,
    };
    let source = setup.world.environment(original.mesh.has_metal());
    let has_it = |old: &&Content| old.loaded_for.world.environment(old.has_metal) == source;
    let environment = match known.iter().find(has_it) {
        Some(old) => old.environment.clone(),
        None => super::environment::load(&source)?.map(Arc::new),
    };
    let paths = &setup.settings.bake.lightmap;
    let lightmap = match known.iter().find(|old| old.loaded_for.settings.bake.lightmap == *paths) {
        Some(old) => old.lightmap.clone(),
        None => paths.iter().map(|path| super::lightmap::load(path)).collect::<Result<_>>()?,
    };
    Content::new(setup, original, texture, ramp, environment, lightmap)
}

fn load_mesh(choice: &MeshChoice, known: &[Content]) -> Result<Original> {
    let path = match &choice.source {
        MeshSource::Shape(shape) => return Ok(Original::of_shape(*shape, choice.triangles)),
        MeshSource::File(path) => path,
    };
    let options = Options { assets: choice.assets.clone(), ..Default::default() };
    let other = choice.fit_to.as_deref().filter(|other| other != path || choice.chooses_nodes());
    let other = other.map(|other| rig_of(other, &options, known)).transpose()?;
    let options = Options {
        placement: other.as_ref().map(|rig| rig.placement),
        nodes: choice.nodes.clone(),
        without_nodes: choice.without_nodes.clone(),
        ..options
    };
    let mut imported = super::load(path, &options)?;
    let own = take_rig(&mut imported);
    let rig = match other {
        Some(other) => other.completed_by(own),
        None => own,
    };
    let Imported { mut mesh, nodes, decoded_colors, warnings, stand_ins, files, .. } = imported;
    limits::check_subdivided(mesh.triangle_count() as u64, choice.subdivide)?;
    order::optimize(&mut mesh);
    Ok(Original { mesh: Arc::new(mesh), rig, nodes, decoded_colors, warnings, stand_ins, files })
}

fn take_rig(Imported { mesh, placement, cameras, lights, .. }: &mut Imported) -> Rig {
    Rig::new(*placement, std::mem::take(cameras), std::mem::take(lights), mesh)
}

/// The units, cameras and lights of the whole file at `path`.
fn rig_of(path: &Path, options: &Options, known: &[Content]) -> Result<Rig> {
    let has_it = |old: &&Content| {
        let mesh = &old.loaded_for.world.mesh;
        let is_whole = mesh.fit_to.as_deref().map_or(!mesh.chooses_nodes(), |file| file == path);
        is_whole && mesh.file().is_some_and(|file| file == path)
    };
    match known.iter().find(has_it) {
        Some(old) => Ok(old.original.rig.clone()),
        None => Ok(take_rig(&mut super::load(path, options).context("--fit-to")?)),
    }
}

fn load_texture(source: &TextureSource) -> Result<Arc<Texture>> {
    Ok(Arc::new(match source {
        TextureSource::Checker => Texture::decode(include_bytes!("../../assets/checker.png"))?,
        TextureSource::File(path) => Texture::load(path)?,
    }))
}

fn load_ramp(path: Option<&Path>) -> Result<Arc<Texture>> {
    let ramp = match path {
        Some(path) => Texture::load(path).context("cannot use the ramp")?,
        None => Texture::decode(include_bytes!("../../assets/ramp.png"))?,
    };
    // Shaders read only the ramp's first level.
    Ok(Arc::new(Texture { wrap: [Wrap::Clamp; 2], mipmaps: false, ..ramp }))
}
