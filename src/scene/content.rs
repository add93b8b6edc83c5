//! What a set-up names, loaded: its mesh and its images.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use glam::{Vec2, Vec3};

use super::color::encode_srgb;
use super::material::ResolvedMaterial;
use super::mesh::{Mesh, Part};
use super::model::Defaults;
use super::rig::Rig;
use super::subdivide::subdivide;
use super::texture::Texture;
use super::{Color, ColorSpace, MeshChoice, Setup, Shape, limits, order};

/// The albedo of a surface that has no colour from anywhere else.
pub const DEFAULT_ALBEDO: Color = Color::Srgb([0xd8, 0x62, 0x3c]);

/// A mesh as it was made or read, before a set-up's changes.
#[derive(Debug, Default)]
pub struct Original {
    /// The mesh, in cache order.
    pub mesh: Arc<Mesh>,
    /// Its file's units, cameras and lights.
    pub rig: Rig,
    /// The names of its file's nodes, drawn or not.
    pub nodes: Vec<String>,
    /// Whether the reader decoded its vertex colours from sRGB.
    pub decoded_colors: bool,
    /// What was left out or guessed on loading, a line each.
    pub warnings: Vec<String>,
    /// What is drawn in place of each missing material or texture.
    pub stand_ins: Vec<String>,
    /// The files that it names or was read from.
    pub files: Vec<PathBuf>,
}

impl Original {
    /// A built-in mesh.
    pub fn of_shape(shape: Shape, triangles: Option<u32>) -> Self {
        let mesh = shape.mesh(triangles.unwrap_or(shape.default_triangles()));
        Self { mesh: Arc::new(mesh), ..Default::default() }
    }
}

/// The mesh and images of a set-up. Cloning shares them.
#[derive(Clone, Debug)]
pub struct Content {
    /// The mesh, subdivided and in cache order.
    pub mesh: Arc<Mesh>,
    /// How far it reaches from the origin: 1, unless it is fitted to another.
    pub radius: f64,
    /// The set-up's own texture, which beats the mesh's.
    pub texture: Option<Arc<Texture>>,
    /// The toon ramp.
    pub ramp: Arc<Texture>,
    /// The mesh before the set-up's changes.
    pub original: Arc<Original>,
    /// The set-up that named all this.
    pub loaded_for: Setup,
}

impl Content {
    /// Applies what `setup` changes in the `original` mesh.
    pub fn new(
        setup: &Setup,
        original: Arc<Original>,
        texture: Option<Arc<Texture>>,
        ramp: Arc<Texture>,
    ) -> Result<Self> {
        let mesh = adapt(&original, setup)?;
        let radius = match setup.world.mesh.fit_to {
            Some(_) => mesh.positions.iter().map(|point| point.length()).fold(0.0, f32::max).into(),
            None => 1.0,
        };
        Ok(Self { mesh, radius, texture, ramp, original, loaded_for: setup.clone() })
    }

    /// Whether this is also the content of `setup`.
    pub fn serves(&self, setup: &Setup) -> bool {
        let (old, new) = (&self.loaded_for.world, &setup.world);
        let same_space = self.loaded_for.settings.color_space == setup.settings.color_space;
        old.mesh == new.mesh
            && (&old.material.texture, &old.material.ramp)
                == (&new.material.texture, &new.material.ramp)
            && (same_space || !self.original.decoded_colors)
    }

    /// Whether its original is also that of `mesh`.
    pub fn has_original_of(&self, mesh: &MeshChoice) -> bool {
        MeshChoice { subdivide: mesh.subdivide, ..self.loaded_for.world.mesh.clone() } == *mesh
    }

    /// What the user should hear about it, a line each.
    pub fn warnings(&self) -> Vec<String> {
        let mut lines = self.original.warnings.clone();
        if self.texture.is_some() && self.original.mesh.uvs.is_empty() {
            lines.push(
                "the mesh has no texture coordinates, so the texture is projected along Z".into(),
            );
        }
        lines
    }

    /// The texture that `part` shows.
    pub fn texture_of<'a>(&'a self, part: &'a Part) -> Option<&'a Arc<Texture>> {
        self.texture.as_ref().or(part.material.texture.as_ref())
    }

    /// The material of `part`: the set-up's own values first, then the mesh file's, then the model's.
    pub fn material_of(&self, part: &Part, setup: &Setup, defaults: &Defaults) -> ResolvedMaterial {
        let (given, file) = (&setup.world.material, &part.material);
        let color = |given: Option<Color>, file: Option<Vec3>, otherwise: Color| {
            given
                .or(file.map(Color::Linear))
                .unwrap_or(otherwise)
                .in_space(setup.settings.color_space)
        };
        let has_colors = part.colored || self.texture_of(part).is_some();
        let plain = if has_colors { Color::WHITE } else { DEFAULT_ALBEDO };
        ResolvedMaterial {
            tint: color(given.albedo, file.albedo, plain),
            specular: color(given.specular, file.specular, defaults.specular),
            emission: color(given.emission, file.emission, Color::BLACK),
            shininess: given.shininess.or(file.shininess).unwrap_or(defaults.shininess),
            roughness: given.roughness.or(file.roughness).unwrap_or(defaults.roughness),
            custom: given.custom.unwrap_or(defaults.custom),
        }
    }

    /// The material of the first part, which stands for the mesh where only one can be shown.
    pub fn first_material(&self, setup: &Setup) -> Result<ResolvedMaterial> {
        Ok(self.material_of(&self.mesh.parts[0], setup, &setup.settings.model.defaults()?))
    }
}

/// Applies what `setup` changes in a mesh. Where it changes nothing, the mesh is shared.
fn adapt(original: &Original, Setup { world, settings }: &Setup) -> Result<Arc<Mesh>> {
    let (mut mesh, times) = (original.mesh.clone(), world.mesh.subdivide);
    limits::check_subdivided(mesh.triangle_count() as u64, times)?;
    if world.material.texture.is_some() && mesh.uvs.is_empty() {
        let project = |point: &Vec3| Vec2::new(1.0 + point.x, 1.0 - point.y) / 2.0;
        Arc::make_mut(&mut mesh).uvs = original.mesh.positions.iter().map(project).collect();
    }
    if settings.color_space == ColorSpace::Gamma && original.decoded_colors {
        Arc::make_mut(&mut mesh).colors.iter_mut().for_each(|color| *color = encode_srgb(*color));
    }
    if times > 0 {
        let mut fine = (1..times).fold(subdivide(&mesh), |coarse, _| subdivide(&coarse));
        order::optimize(&mut fine);
        mesh = Arc::new(fine);
    }
    Ok(mesh)
}
