//! The product as users meet it, on the real driver with validation on.

mod advice;
mod architecture;
mod bad_input;
mod brdf;
mod compare;
mod desktop;
mod devices;
mod docs;
mod examples;
mod inspect;
mod layout;
mod levels;
mod lighting;
mod models;
mod outputs;
mod overdraw;
mod overlay;
mod pictures;
mod reference;
mod scene_files;
mod soundness;
mod support;
mod timing;
mod warnings;
mod widgets;
mod window;
