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

/// The error with which a caller stops a long measurement, and keeps what it has found.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("interrupted before anything was measured")
    }
}
