//! Draws a [`crate::scene::Scene`] with [`crate::gpu`]. Start reading at [`Pass::record`].

pub mod assets;
#[cfg(feature = "lab")]
pub mod brdf;
mod deferred;
mod gbuffer;
pub mod geometry;
mod parts;
mod pass;
mod pipelines;
pub mod spirv;
pub mod target;
pub mod uniforms;

pub use self::{assets::Assets, pass::Pass, pipelines::Pipelines, target::Target};
