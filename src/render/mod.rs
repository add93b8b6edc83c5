//! Draws a [`crate::scene::Setup`] with [`crate::gpu`]. Start reading at [`Pass::record`].

pub mod assets;
pub mod bake;
pub mod baked_light;
mod baked_stage;
mod blending;
#[cfg(feature = "lab")]
pub mod brdf;
mod deferred;
mod gbuffer;
pub mod geometry;
mod latest;
pub mod lights;
#[cfg(feature = "lab")]
pub mod overdraw;
mod parts;
mod pass;
mod pipelines;
mod shading;
mod shadow;
pub mod spirv;
pub mod target;
pub mod uniforms;

#[cfg(feature = "lab")]
pub(crate) use self::pass::viewport_over;
pub use self::{
    assets::Assets,
    pass::Pass,
    pipelines::Pipelines,
    target::{Target, TargetDesc},
};
