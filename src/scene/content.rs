//! What a set-up names, loaded: its mesh and its images.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{Vec2, Vec3};

use super::color::encode_srgb;
use super::environment::Environment;
use super::lightmap::LightmapImage;
use super::mesh::Mesh;
use super::rig::Rig;
use super::subdivide::{split_long_edges, subdivide};
use super::texture::Texture;
use super::{Color, ColorSpace, EnvironmentSource, MeshChoice, Setup, Shape, World, limits, order};

/// The ambient light where none is given and there is no environment.
pub const DEFAULT_AMBIENT: Color = Color::Srgb([0x30, 0x3a, 0x58]);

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
    /// The set-up's environment.
    pub environment: Option<Arc<Environment>>,
    /// The images of the set-up's own lightmap.
    pub lightmap: Vec<LightmapImage>,
    /// Whether some of the mesh is a metal.
    pub has_metal: bool,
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
        environment: Option<Arc<Environment>>,
        lightmap: Vec<LightmapImage>,
    ) -> Result<Self> {
        let mesh = adapt(&original, setup)?;
        let radius = match setup.world.mesh.fit_to {
            Some(_) => mesh.positions.iter().map(|point| point.length()).fold(0.0, f32::max).into(),
            None => 1.0,
        };
        let (has_metal, loaded_for) = (mesh.has_metal(), setup.clone());
        Ok(Self {
            mesh,
            radius,
            texture,
            ramp,
            environment,
            lightmap,
            has_metal,
            original,
            loaded_for,
        })
    }

    /// Whether this is also the content of `setup`.
    pub fn serves(&self, setup: &Setup) -> bool {
        let (old, new) = (&self.loaded_for.world, &setup.world);
        let same_space = self.loaded_for.settings.color_space == setup.settings.color_space;
        let environment = new.environment(self.has_metal);
        old.mesh == new.mesh
            && self.loaded_for.settings.bake.lightmap == setup.settings.bake.lightmap
            && [EnvironmentSource::None, old.environment(self.has_metal)].contains(&environment)
            && (&old.material.texture, &old.material.ramp)
                == (&new.material.texture, &new.material.ramp)
            && (same_space || !self.original.decoded_colors)
    }

    /// Whether its original is also that of `mesh`.
    pub fn has_original_of(&self, mesh: &MeshChoice) -> bool {
        let &MeshChoice { subdivide, max_edge, .. } = mesh;
        MeshChoice { subdivide, max_edge, ..self.loaded_for.world.mesh.clone() } == *mesh
    }

    /// Whether `other` has the very same images, and no others.
    pub fn has_images_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.original, &other.original)
            && Arc::ptr_eq(&self.ramp, &other.ramp)
            && self.texture.as_ref().map(Arc::as_ptr) == other.texture.as_ref().map(Arc::as_ptr)
            && self.lightmap.is_empty()
            && other.lightmap.is_empty()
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

    /// The coordinates that the user's own lightmap lies on: the second set, or the only one.
    pub fn lightmap_uvs(&self) -> Result<&[Vec2]> {
        ensure!(
            !self.original.mesh.uvs.is_empty() || !self.mesh.second_uvs.is_empty(),
            "--lightmap needs texture coordinates (UVs), and the mesh has none: export it with them, or drop --lightmap to bake one"
        );
        Ok(if self.mesh.second_uvs.is_empty() { &self.mesh.uvs } else { &self.mesh.second_uvs })
    }

    /// The environment that lights `world`, which this content serves.
    pub fn environment_in(&self, world: &World) -> Option<&Arc<Environment>> {
        let is_lit_by_one = world.environment(self.has_metal) != EnvironmentSource::None;
        self.environment.as_ref().filter(|_| is_lit_by_one)
    }

    /// The ambient light of `world`. An environment takes the place of the default one.
    pub fn ambient(&self, world: &World) -> Color {
        let has_environment = self.environment_in(world).is_some();
        world.ambient.unwrap_or(if has_environment { Color::BLACK } else { DEFAULT_AMBIENT })
    }
}

/// Applies what `setup` changes in a mesh. Where it changes nothing, the mesh is shared.
fn adapt(original: &Original, Setup { world, settings }: &Setup) -> Result<Arc<Mesh>> {
    let (mut mesh, times) = (original.mesh.clone(), world.mesh.subdivide);
    if world.material.texture.is_some() && mesh.uvs.is_empty() {
        let project = |point: &Vec3| Vec2::new(1.0 + point.x, 1.0 - point.y) / 2.0;
        Arc::make_mut(&mut mesh).uvs = original.mesh.positions.iter().map(project).collect();
    }
    if settings.color_space == ColorSpace::Gamma && original.decoded_colors {
        Arc::make_mut(&mut mesh).colors.iter_mut().for_each(|color| *color = encode_srgb(*color));
    }
    if let Some(most) = world.mesh.max_edge {
        mesh = Arc::new(split_long_edges(&mesh, most)?);
    }
    limits::check_subdivided(mesh.triangle_count() as u64, times)?;
    for _ in 0..times {
        mesh = Arc::new(subdivide(&mesh));
    }
    if mesh.triangle_count() > original.mesh.triangle_count() {
        order::optimize(Arc::make_mut(&mut mesh));
    }
    Ok(mesh)
}
