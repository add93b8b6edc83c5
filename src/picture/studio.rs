//! What outlives a picture. The window builds a new one at each turn of a slider, so all that is
//! slow to make is kept here.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::difference::Subtractor;
use super::wireframe::Edges;
use crate::gpu::image::Channels;
use crate::render::Pipelines;

/// The pipelines that pictures are drawn with, each built on first use.
pub struct Studio {
    /// The lighting pipelines.
    pub(super) pipelines: Arc<Pipelines>,
    /// The canvas's order, which a cell must have to be copied onto it.
    pub(super) channels: Channels,
    subtractor: Option<Arc<Subtractor>>,
    edges: HashMap<vk::Format, Arc<Edges>>,
}

impl Studio {
    /// A studio for canvases with these `channels`.
    pub fn new(pipelines: &Arc<Pipelines>, channels: Channels) -> Self {
        Self { pipelines: pipelines.clone(), channels, subtractor: None, edges: HashMap::new() }
    }

    pub(super) fn subtractor(&mut self) -> Result<Arc<Subtractor>> {
        if let Some(known) = &self.subtractor {
            return Ok(known.clone());
        }
        let new = Subtractor::new(self.pipelines.device(), self.channels.unorm())?;
        Ok(self.subtractor.insert(Arc::new(new)).clone())
    }

    pub(super) fn edges(&mut self, format: vk::Format) -> Result<Arc<Edges>> {
        Ok(match self.edges.entry(format) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(Arc::new(Edges::new(&self.pipelines, format)?)).clone()
            }
        })
    }
}
