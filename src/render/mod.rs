//! Draws a [`crate::scene::Scene`] with [`crate::gpu`]. Start reading at [`Pass::record`].

pub mod assets;
mod deferred;
#[cfg(feature = "lab")]
pub mod evaluate;
pub mod geometry;
#[cfg(feature = "lab")]
mod glsl;
#[cfg(feature = "lab")]
pub mod live;
mod pass;
mod pipelines;
pub mod spirv;
pub mod target;
pub mod uniforms;
pub mod variant;

pub use self::{
    assets::Assets,
    pass::Pass,
    pipelines::{Pipeline, Pipelines},
    target::Target,
};
