//! What to draw, as plain data. Nothing here knows Vulkan.

mod camera;
mod check;
pub mod color;
#[cfg(feature = "lab")]
mod command;
pub mod content;
mod description;
pub mod file;
#[cfg(feature = "lab")]
pub mod glsl;
mod light;
pub mod limits;
mod look;
pub mod material;
pub mod mesh;
pub mod model;
pub mod order;
pub mod parse;
pub mod rig;
mod shapes;
mod subdivide;
pub mod texture;

pub use self::{
    camera::Camera,
    color::{Color, ColorSpace},
    content::Content,
    description::{LightingStage, MeshSource, Scene, TextureSource},
    light::{Light, LightKind, MAX_LIGHTS},
    look::{Compare, Look, Mistake, Term},
    model::LightingModel,
    shapes::Shape,
};
