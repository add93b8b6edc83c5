//! What to draw, as plain data. Nothing here knows Vulkan.
//!
//! A [`World`] is what is there, and [`Settings`] say how it is drawn. Together they are a
//! [`Setup`], which decides one picture. An [`Experiment`] is a list of those to compare.

mod bricks;
mod camera;
pub mod color;
pub mod content;
mod cube;
pub mod environment;
pub mod experiment;
mod exposure;
pub mod file;
pub mod glsl;
mod light;
pub mod lightmap;
pub mod limits;
pub mod maps;
pub mod material;
pub mod mesh;
mod mistake;
pub mod model;
pub mod order;
pub mod parse;
mod placement;
mod presentation;
#[cfg(feature = "lab")]
pub mod quote;
mod ray;
pub mod rig;
mod settings;
mod setup;
mod shapes;
mod studio;
pub mod subdivide;
mod surface;
pub mod text;
pub mod texture;
#[cfg(feature = "lab")]
pub mod unwrap;
mod world;

pub use self::{
    camera::{Camera, CameraChoice},
    color::{Color, ColorSpace},
    content::Content,
    environment::EnvironmentSource,
    experiment::Experiment,
    light::{Cone, Light, LightKind, MAX_LIGHTS},
    mistake::Mistake,
    model::LightingModel,
    presentation::{Compare, Presentation, Term},
    settings::{LightingStage, Precision, Settings},
    setup::Setup,
    shapes::Shape,
    world::{MaterialOverrides, MeshChoice, MeshSource, TextureSource, World},
};
