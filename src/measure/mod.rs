//! Turns passes into figures: what they cost, how they differ, and what a model reflects.

pub mod advice;
pub mod axis;
pub mod bench;
pub mod brdf;
pub mod compare;
pub mod crossover;
pub mod diff;
pub mod flip;
pub mod fps;
mod header;
pub mod one_core;
pub mod sample_queue;
pub mod sampler;
pub mod samples;
pub mod statistics;
pub mod sweep;
mod tiling;
pub mod timings;
pub mod verdict;

pub use self::header::{DeviceInfo, Header, SceneInfo};
