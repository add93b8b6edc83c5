//! Finds the SPIR-V for a shader: embedded by `build.rs`, or compiled now for a user's model.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use crate::scene::LightingModel;
use crate::shader::needs::Needs;
use crate::shader::variant::{self, Variant};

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

type Spirv = Cow<'static, [u8]>;

/// Remembers what [`load`] gave, since compiling a user's model is slow.
#[derive(Default)]
pub(super) struct ShaderCache(Mutex<HashMap<(Variant, LightingModel), Spirv>>);

impl ShaderCache {
    pub fn load(&self, variant: &Variant, model: &LightingModel) -> Result<Spirv> {
        let key = (variant.clone(), model.clone());
        // Not locked while compiling, so that no thread waits for another's model.
        let cache = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(spirv) = cache().get(&key) {
            return Ok(spirv.clone());
        }
        let spirv = load(variant, model)?;
        let mut cache = cache();
        // Each edit of a model adds shaders, so now and then they all go.
        if cache.len() >= 256 {
            cache.clear();
        }
        cache.insert(key, spirv.clone());
        Ok(spirv)
    }

    /// What `model` asks of the shaders. For a user's model, this is also the check that it compiles.
    pub fn needs(&self, model: &LightingModel) -> Result<Needs> {
        Ok(Needs::from_probe(&self.load(&variant::probe(), model)?))
    }
}
