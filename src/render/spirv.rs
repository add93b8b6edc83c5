//! Finds the SPIR-V for a shader: embedded by `build.rs`, or compiled now for a user's model.

use std::borrow::Cow;

use anyhow::{Context, Result};

use crate::scene::LightingModel;
use crate::shader::variant::Variant;

/// Every shader that `build.rs` compiled, by [`Variant::name`].
pub static EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/spirv.rs"));

/// The embedded shader called `name`, such as `examples/triangle.vert`.
pub fn embedded(name: &str) -> Result<&'static [u8]> {
    let found = EMBEDDED.iter().find(|(key, _)| *key == name);
    found.map(|&(_, spirv)| spirv).with_context(|| format!("no shader `{name}` was built"))
}

/// The SPIR-V of `variant` for `model`.
pub fn load(variant: &Variant, model: &LightingModel) -> Result<Cow<'static, [u8]>> {
    #[cfg(feature = "lab")]
    if !model.patches.is_empty() || (variant.includes_model && !model.built_in) {
        return crate::shader::live::compile(variant, model).map(Cow::Owned);
    }
    embedded(&variant.name(&model.name)).map(Cow::Borrowed)
}
