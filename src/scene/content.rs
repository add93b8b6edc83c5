//! What a scene names, loaded: its mesh and its images.

use std::sync::Arc;

use anyhow::Result;
use glam::{Vec2, Vec3};

use super::color::encode_srgb;
use super::material::ResolvedMaterial;
use super::mesh::{Mesh, Part};
use super::model::Defaults;
use super::subdivide::subdivide;
use super::texture::Texture;
use super::{Color, ColorSpace, LightingModel, Scene, limits, order};

/// The albedo of a surface that has no colour from anywhere else.
pub const DEFAULT_ALBEDO: Color = Color::Srgb([0xd8, 0x62, 0x3c]);

/// A mesh as it was made or read, before the scene's changes.
#[derive(Debug)]
pub struct Original {
    /// The mesh, in cache order.
    pub mesh: Arc<Mesh>,
    /// Whether the reader decoded its vertex colours from sRGB.
    pub decoded_colors: bool,
    /// What was left out or guessed on loading, a line each.
    pub warnings: Vec<String>,
}

/// The mesh and images of one scene. Cloning shares them.
#[derive(Clone, Debug)]
pub struct Content {
    /// The mesh, subdivided and in cache order.
    pub mesh: Arc<Mesh>,
    /// The scene's own texture, which beats the mesh's.
    pub texture: Option<Arc<Texture>>,
    /// The toon ramp.
    pub ramp: Arc<Texture>,
    /// The mesh before the scene's changes.
    pub original: Arc<Original>,
    /// The scene that named all this.
    pub loaded_for: Scene,
}

impl Content {
    /// Applies what `scene` changes in the `original` mesh.
    pub fn new(
        scene: &Scene,
        original: Arc<Original>,
        texture: Option<Arc<Texture>>,
        ramp: Arc<Texture>,
    ) -> Result<Self> {
        Ok(Self {
            mesh: adapt(&original, scene)?,
            texture,
            ramp,
            original,
            loaded_for: scene.clone(),
        })
    }

    /// Whether this is also the content of `scene`.
    pub fn serves(&self, scene: &Scene) -> bool {
        self.put_into(scene) == *scene
    }

    /// `scene`, with this mesh and these images in place of those that it names.
    pub fn put_into(&self, scene: &Scene) -> Scene {
        let Scene { mesh, triangles, subdivide, texture, ramp, color_space, .. } =
            self.loaded_for.clone();
        let color_space =
            if self.original.decoded_colors { color_space } else { scene.color_space };
        Scene { mesh, triangles, subdivide, texture, ramp, color_space, ..scene.clone() }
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

    /// The material of `part`: the scene's flags first, then the mesh file, then the model.
    pub fn surface_of(&self, part: &Part, scene: &Scene, defaults: &Defaults) -> ResolvedMaterial {
        let file = &part.material;
        let color = |flag: Option<Color>, file: Option<Vec3>, otherwise: Color| {
            flag.or(file.map(Color::Linear)).unwrap_or(otherwise).in_space(scene.color_space)
        };
        let has_colors = part.colored || self.texture_of(part).is_some();
        ResolvedMaterial {
            tint: color(
                scene.albedo,
                file.albedo,
                if has_colors { Color::WHITE } else { DEFAULT_ALBEDO },
            ),
            specular: color(scene.specular, file.specular, defaults.specular),
            emission: color(scene.emission, file.emission, Color::BLACK),
            shininess: scene.shininess.or(file.shininess).unwrap_or(defaults.shininess),
            roughness: scene.roughness.or(file.roughness).unwrap_or(defaults.roughness),
            custom: scene.custom.unwrap_or(defaults.custom),
        }
    }

    /// The material of the first part, which stands for the mesh where only one can be shown.
    pub fn first_surface(&self, scene: &Scene, model: &LightingModel) -> Result<ResolvedMaterial> {
        Ok(self.surface_of(&self.mesh.parts[0], scene, &model.defaults()?))
    }
}

/// Applies what the scene changes in a mesh. Where it changes nothing, the mesh is shared.
fn adapt(original: &Original, scene: &Scene) -> Result<Arc<Mesh>> {
    let mut mesh = original.mesh.clone();
    limits::check_subdivided(mesh.triangle_count() as u64, scene.subdivide)?;
    if scene.texture.is_some() && mesh.uvs.is_empty() {
        let project = |point: &Vec3| Vec2::new(1.0 + point.x, 1.0 - point.y) / 2.0;
        Arc::make_mut(&mut mesh).uvs = original.mesh.positions.iter().map(project).collect();
    }
    if scene.color_space == ColorSpace::Gamma && original.decoded_colors {
        Arc::make_mut(&mut mesh).colors.iter_mut().for_each(|color| *color = encode_srgb(*color));
    }
    if scene.subdivide > 0 {
        let mut fine = (1..scene.subdivide).fold(subdivide(&mesh), |coarse, _| subdivide(&coarse));
        order::optimize(&mut fine);
        mesh = Arc::new(fine);
    }
    Ok(mesh)
}
