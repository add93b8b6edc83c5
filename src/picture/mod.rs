//! The labelled picture that the window and `render` both show. Each cell is a
//! [`crate::render::Pass`] with its own target; the cells are then copied side by side, byte for
//! byte, and egui's text goes on top. None of that is inside a timed span.

pub mod arrangement;
pub mod canvas;
mod cells;
mod difference;
mod drawing;
mod fullscreen;
pub mod heat_map;
pub mod labels;
mod layout;
pub mod overlay;
mod pipelines;
mod scaling;
pub mod theme;
pub mod wireframe;

pub use self::{
    arrangement::Arrangement,
    cells::{Cell, Picture},
    drawing::Drawing,
    layout::Layout,
    pipelines::PicturePipelines,
};
