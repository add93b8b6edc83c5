//! Finds the SPIR-V for a shader: embedded by `build.rs`, or else compiled now.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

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
    let built = embedded(&variant.name(&model.name));
    #[cfg(feature = "lab")]
    if built.is_err() || !model.patches.is_empty() || (variant.includes_model && !model.built_in) {
        return crate::shader::live::compile(variant, model).map(Cow::Owned);
    }
    built.map(Cow::Borrowed)
}

type Spirv = Cow<'static, [u8]>;
/// Locked while it is compiled, so that pipelines that share a shader compile it once.
type Slot = Arc<Mutex<Option<Spirv>>>;

/// Remembers what [`load`] gave, since compiling is slow.
#[derive(Default)]
pub(super) struct ShaderCache(Mutex<HashMap<(Variant, Option<LightingModel>), Slot>>);

impl ShaderCache {
    pub fn load(&self, variant: &Variant, model: &LightingModel) -> Result<Spirv> {
        let depends_on_model = variant.includes_model || !model.patches.is_empty();
        let key = (variant.clone(), depends_on_model.then(|| model.clone()));
        let slot = {
            let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            // Each edit of a model adds shaders, so now and then they all go.
            if cache.len() >= 1024 {
                cache.clear();
            }
            cache.entry(key).or_default().clone()
        };
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match &*slot {
            Some(spirv) => Ok(spirv.clone()),
            None => Ok(slot.insert(load(variant, model)?).clone()),
        }
    }

    /// What `model` asks of the shaders. For a user's model, this is also the check that it compiles.
    pub fn needs(&self, model: &LightingModel) -> Result<Needs> {
        Ok(Needs::from_probe(&self.load(&variant::probe(), model)?))
    }
}
