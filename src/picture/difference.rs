//! The amplified difference between two cells.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};

use crate::gpu::descriptor::{Resource, SetLayout, Sets};
use crate::gpu::image::{self, ImageRef};
use crate::gpu::pipeline::{self, Graphics};
use crate::gpu::{Access, Device, Image, Owned, barrier, rendering, texture};
use crate::render::target::color_format;
use crate::render::{Target, spirv};
use crate::scene::ColorSpace;

/// How many times the difference is amplified.
pub const GAIN: u32 = 8;

pub struct Difference {
    pub image: Image,
    sources: [ImageRef; 2],
    set: Sets,
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    _set_layout: SetLayout,
    _sampler: Owned<vk::Sampler>,
}

impl Difference {
    /// The targets must outlive it.
    pub fn new(device: &Arc<Device>, targets: [&Target; 2]) -> Result<Self> {
        let name = "difference";
        let sources = targets.map(|target| *target.color);
        let format = color_format(ColorSpace::Gamma, image::is_bgra(sources[0].format));
        let info = image::describe(
            format,
            sources[0].extent,
            Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC,
        );
        let types = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER; 2];
        let set_layout = SetLayout::new(device, name, vk::ShaderStageFlags::FRAGMENT, &types)?;
        let layout = pipeline::layout(device, name, &[&set_layout], 0)?;
        let sampler = texture::sampler(device, name, vk::Filter::NEAREST, Default::default())?;
        let resources = sources.map(|source| Resource::Sampled(source.view, sampler.raw()));
        let [first_decodes, second_decodes] =
            sources.map(|source| u32::from(source.format != format));
        let state = Graphics {
            vertex: spirv::embedded("fullscreen.vert")?,
            fragment: spirv::embedded("lab/difference.frag")?,
            constants: &[GAIN, first_decodes, second_decodes],
            colors: &[format],
            ..Default::default()
        };
        Ok(Self {
            image: Image::new(device, name, &info)?,
            sources,
            set: Sets::new(&set_layout, name, &[resources.to_vec()])?,
            pipeline: state.build(&layout, name)?,
            layout,
            _set_layout: set_layout,
            _sampler: sampler,
        })
    }

    /// Records the pass. All three images end as colour attachments.
    pub fn record(&self, cmd: vk::CommandBuffer) {
        let device = self.pipeline.device();
        let sources =
            |from: Access, to: Access| self.sources.map(|source| source.transition(from, to));
        let [first, second] = sources(Access::COLOR_ATTACHMENT, Access::SAMPLED);
        let own = self
            .image
            .transition(Access::discard(&[Access::COPY_SOURCE]), Access::COLOR_ATTACHMENT);
        barrier::images(device, cmd, &[first, second, own]);
        let color = rendering::loaded(&self.image).load_op(vk::AttachmentLoadOp::DONT_CARE);
        rendering::pass(device, cmd, self.image.extent, &[color], None, || {
            pipeline::bind(&self.pipeline, cmd);
            self.set.bind(cmd, self.layout.raw(), 0, 0);
            rendering::draw_fullscreen(device, cmd);
        });
        barrier::images(device, cmd, &sources(Access::SAMPLED, Access::COLOR_ATTACHMENT));
    }
}
