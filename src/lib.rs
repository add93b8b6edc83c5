//! An explicit Vulkan renderer that shows and times per-vertex against per-pixel lighting.
//!
//! [`gpu`], [`scene`], [`shader`] and [`render`] are the renderer, and build without the `lab`
//! feature. Each of the others uses only those before it: `import`, `options`, `lab`, `inspect`, `picture`,
//! `measure`, `report`, `window`.

pub mod gpu;
pub mod render;
pub mod scene;
pub mod shader;

#[cfg(feature = "lab")]
pub mod import;
#[cfg(feature = "lab")]
pub mod inspect;
#[cfg(feature = "lab")]
pub mod lab;
#[cfg(feature = "lab")]
pub mod measure;
#[cfg(feature = "lab")]
pub mod options;
#[cfg(feature = "lab")]
pub mod picture;
#[cfg(feature = "lab")]
pub mod report;
#[cfg(feature = "lab")]
pub mod window;
