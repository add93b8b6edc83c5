//! Turns passes into figures: what they cost, how they differ, and what a model reflects.

pub mod advice;
pub mod bench;
pub mod brdf;
pub mod crossover;
pub mod flip;
pub mod fps;
mod lab;
pub mod one_core;
pub mod sampler;
pub mod statistics;
pub mod sweep;
pub mod verdict;

pub use self::lab::{DeviceInfo, Header, Lab, SceneInfo};
