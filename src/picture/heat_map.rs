//! `--term overdraw`: paints over a finished cell how often each pixel's shader ran.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;
use egui::Color32;

use super::fullscreen;
use crate::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use crate::gpu::pipeline::{GraphicsPipelineDesc, PipelineLayout};
use crate::gpu::{Access, CommandBuffer, Pipeline, barrier, format, rendering};
use crate::render::overdraw::Overdraw;
use crate::render::{Pass, Pipelines, spirv};
use crate::scene::Setup;

const NAME: &str = "heat map";

/// The numbers of runs that each colour stands for.
pub const LEGEND: [(&str, Color32); 8] = [
    ("0", Color32::from_rgb(0x1b, 0x1f, 0x29)),
    ("1", Color32::from_rgb(0x27, 0x4b, 0x8f)),
    ("2", Color32::from_rgb(0x2a, 0x9d, 0xa8)),
    ("3", Color32::from_rgb(0x6f, 0xcf, 0x6a)),
    ("4", Color32::from_rgb(0xf2, 0xd9, 0x4e)),
    ("5–7", Color32::from_rgb(0xf5, 0x92, 0x3e)),
    ("8–15", Color32::from_rgb(0xe0, 0x40, 0x3a)),
    ("16 or more", Color32::from_rgb(0xff, 0xf0, 0xf0)),
];

/// `Legend` in `shaders/lab/heat_map.frag`.
type Constants = [u32; 11];

pub(super) struct HeatMap {
    overdraw: Arc<Overdraw>,
    pipeline: Arc<Pipeline>,
    set: DescriptorSets,
}

impl HeatMap {
    /// For `pass`, which draws `setup`.
    pub fn new(lighting: &Pipelines, pass: &Pass, setup: &Setup) -> Result<Arc<Self>> {
        let (device, overdraw) = (lighting.device(), Overdraw::new(lighting, pass, setup)?);
        let set_layout = SetLayout::new(
            device,
            NAME,
            vk::ShaderStageFlags::FRAGMENT,
            &[vk::DescriptorType::STORAGE_BUFFER],
        )?;
        let layout = PipelineLayout::new(device, NAME, &[&set_layout], size_of::<Constants>())?;
        let desc = GraphicsPipelineDesc {
            vertex: spirv::embedded("fullscreen.vert")?,
            fragment: spirv::embedded("lab/heat_map.frag")?,
            colors: &[pass.target().color.format],
            ..Default::default()
        };
        let set = DescriptorSets::new(
            &set_layout,
            NAME,
            vec![vec![Resource::Storage(overdraw.counts.clone())]],
        )?;
        // SAFETY: the shaders were written for this layout.
        Ok(Arc::new(Self { pipeline: unsafe { desc.build(&layout, NAME) }?, overdraw, set }))
    }

    /// Records the counting and the painting. The picture stays a colour attachment.
    ///
    /// # Safety
    /// `cmd` has just recorded `pass`, which is the one that this was made for.
    pub unsafe fn record(self: &Arc<Self>, cmd: &CommandBuffer, pass: &Pass) {
        cmd.keep(self);
        let color = &pass.target().color;
        let mut constants = vec![self.overdraw.quads.x, self.overdraw.is_deferred.into()];
        constants.extend(LEGEND.map(|(_, color)| u32::from_le_bytes(color.to_array())));
        constants.push(format::is_srgb(color.format).into());
        // SAFETY: the caller's promise, and there is a count for each of the picture's quads.
        unsafe {
            self.overdraw.record(cmd, pass);
            barrier::images(
                cmd,
                &[color.transition(Access::COLOR_ATTACHMENT, Access::COLOR_ATTACHMENT)],
            );
            let target = (rendering::loaded(color), color.extent);
            fullscreen::draw(cmd, target, &self.pipeline, &self.set, &constants);
        }
    }
}
