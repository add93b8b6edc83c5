//! The pipelines that outlive a picture. The window builds a new picture at each turn of a slider,
//! so all that is slow to make is kept here.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use ash::vk;

use super::difference::DifferencePipeline;
use super::wireframe::WireframePipelines;
use crate::gpu::format::Channels;
use crate::render::Pipelines;

/// The pipelines that pictures are drawn with, each built on first use.
pub struct PicturePipelines {
    pub(super) lighting: Arc<Pipelines>,
    /// The canvas's order, which a cell must have to be copied onto it.
    pub(super) channels: Channels,
    difference: Mutex<Option<DifferencePipeline>>,
    wireframes: Mutex<HashMap<vk::Format, WireframePipelines>>,
}

impl PicturePipelines {
    /// An empty cache, for canvases with these `channels`.
    pub fn new(lighting: &Arc<Pipelines>, channels: Channels) -> Self {
        Self {
            lighting: lighting.clone(),
            channels,
            difference: Mutex::default(),
            wireframes: Mutex::default(),
        }
    }

    pub(super) fn difference(&self) -> Result<DifferencePipeline> {
        let mut difference = self.difference.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = &*difference {
            return Ok(known.clone());
        }
        let new = DifferencePipeline::new(self.lighting.device(), self.channels)?;
        Ok(difference.insert(new).clone())
    }

    pub(super) fn wireframe(&self, format: vk::Format) -> Result<WireframePipelines> {
        let mut wireframes = self.wireframes.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match wireframes.entry(format) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(WireframePipelines::new(&self.lighting, format)?).clone()
            }
        })
    }
}
