//! Set-ups as people write them down: flags, scene files, commands and labels.
//!
//! Each option is declared once, in [`table`]. Its flag, its key in a scene file, its place in a
//! reproducing command and its words in a label all follow from that.

mod given;
mod label;
mod option;
mod plan;
pub mod scene_file;
pub mod shell;
pub mod table;
mod value;

pub use self::{
    given::{Given, Request, Usage, usage},
    label::{asset_name, label_of_changes},
    option::{Arity, Description, SceneOption},
    plan::{Pairing, Plan},
};
