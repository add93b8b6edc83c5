//! The amplified difference between two cells.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};

use super::fullscreen;
use crate::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use crate::gpu::format::{self, Channels};
use crate::gpu::image::ImageDesc;
use crate::gpu::pipeline::{GraphicsPipelineDesc, PipelineLayout};
use crate::gpu::texture::{self, Sampler};
use crate::gpu::{Access, CommandBuffer, Device, Image, Pipeline, barrier, rendering};
use crate::render::spirv;

/// How many times the difference is amplified.
pub const GAIN: u32 = 8;

const NAME: &str = "difference";

/// The push constants: for each picture, whether its format is sRGB.
type IsSrgb = [vk::Bool32; 2];

/// The pipeline that compares two pictures.
#[derive(Clone)]
pub struct DifferencePipeline {
    pipeline: Arc<Pipeline>,
    sampler: Sampler,
    format: vk::Format,
}

impl DifferencePipeline {
    pub fn new(device: &Arc<Device>, channels: Channels) -> Result<Self> {
        let types = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER; 2];
        let set_layout = SetLayout::new(device, NAME, vk::ShaderStageFlags::FRAGMENT, &types)?;
        let layout = PipelineLayout::new(device, NAME, &[&set_layout], size_of::<IsSrgb>())?;
        let format = channels.unorm();
        let desc = GraphicsPipelineDesc {
            vertex: spirv::embedded("fullscreen.vert")?,
            fragment: spirv::embedded("lab/difference.frag")?,
            constants: &[GAIN],
            colors: &[format],
            ..Default::default()
        };
        let sampler = texture::sampler(device, NAME, [vk::Filter::NEAREST; 2], Default::default())?;
        // SAFETY: the shaders were written for this layout.
        Ok(Self { pipeline: unsafe { desc.build(&layout, NAME) }?, sampler, format })
    }
}

/// One row's difference.
pub struct Difference {
    pub image: Arc<Image>,
    sources: [Arc<Image>; 2],
    set: DescriptorSets,
    pipeline: Arc<Pipeline>,
}

impl Difference {
    /// The `sources` are of one size.
    pub fn new(pipeline: DifferencePipeline, sources: [Arc<Image>; 2]) -> Result<Arc<Self>> {
        let DifferencePipeline { pipeline, sampler, format } = pipeline;
        let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC;
        let desc = ImageDesc::new(format, sources[0].extent, usage);
        let resources = sources.clone().map(|source| Resource::Sampled(source, sampler.clone()));
        Ok(Arc::new(Self {
            image: Arc::new(Image::new(sampler.device(), NAME, desc)?),
            sources,
            set: DescriptorSets::new(pipeline.layout().set(0), NAME, vec![resources.into()])?,
            pipeline,
        }))
    }

    /// Records the pass. All three images end as colour attachments.
    ///
    /// # Safety
    /// `cmd` has just drawn the sources, and left them as colour attachments.
    pub unsafe fn record(self: &Arc<Self>, cmd: &CommandBuffer) {
        cmd.keep(self);
        let sources = self.sources.each_ref();
        let transitions =
            |from: Access, to: Access| sources.map(|source| source.transition(from, to));
        let [first, second] = transitions(Access::COLOR_ATTACHMENT, Access::SAMPLED);
        let last_use = Access::discard(&[Access::COPY_SOURCE]);
        let own = self.image.transition(last_use, Access::COLOR_ATTACHMENT);
        let is_srgb: IsSrgb = sources.map(|source| format::is_srgb(source.format).into());
        let color = rendering::loaded(&self.image).load_op(vk::AttachmentLoadOp::DONT_CARE);
        // SAFETY: the caller's promise, and `cmd` keeps all that these commands use.
        unsafe {
            barrier::images(cmd, &[first, second, own]);
            fullscreen::draw(cmd, (color, self.image.extent), &self.pipeline, &self.set, &is_srgb);
            barrier::images(cmd, &transitions(Access::SAMPLED, Access::COLOR_ATTACHMENT));
        }
    }
}
