//! The amplified difference between two cells.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};

use crate::gpu::descriptor::{Resource, SetLayout, Sets};
use crate::gpu::image::{self, ImageRef};
use crate::gpu::pipeline::{self, Graphics};
use crate::gpu::{Access, Device, Image, Owned, barrier, rendering, texture};
use crate::render::spirv;

/// How many times the difference is amplified.
pub const GAIN: u32 = 8;

const NAME: &str = "difference";

/// The push constants: for each picture, whether reading decodes it.
type Decodes = [vk::Bool32; 2];

/// The pipeline that compares two pictures.
pub struct Subtractor {
    pipeline: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    set_layout: SetLayout,
    sampler: Owned<vk::Sampler>,
    format: vk::Format,
}

impl Subtractor {
    pub fn new(device: &Arc<Device>, format: vk::Format) -> Result<Self> {
        let types = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER; 2];
        let set_layout = SetLayout::new(device, NAME, vk::ShaderStageFlags::FRAGMENT, &types)?;
        let layout = pipeline::layout(device, NAME, &[&set_layout], size_of::<Decodes>())?;
        let state = Graphics {
            vertex: spirv::embedded("fullscreen.vert")?,
            fragment: spirv::embedded("lab/difference.frag")?,
            constants: &[GAIN],
            colors: &[format],
            ..Default::default()
        };
        let sampler = texture::sampler(device, NAME, vk::Filter::NEAREST, Default::default())?;
        Ok(Self { pipeline: state.build(&layout, NAME)?, layout, set_layout, sampler, format })
    }
}

/// One row's difference.
pub struct Difference {
    pub image: Image,
    sources: [ImageRef; 2],
    set: Sets,
    subtractor: Arc<Subtractor>,
}

impl Difference {
    /// The `sources` must outlive it.
    pub fn new(subtractor: Arc<Subtractor>, sources: [ImageRef; 2]) -> Result<Self> {
        let Subtractor { set_layout, sampler, format, .. } = &*subtractor;
        let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC;
        let info = image::describe(*format, sources[0].extent, usage);
        let resources = sources.map(|source| Resource::Sampled(source.view, sampler.raw()));
        Ok(Self {
            image: Image::new(sampler.device(), NAME, &info)?,
            sources,
            set: Sets::new(set_layout, NAME, &[resources.to_vec()])?,
            subtractor,
        })
    }

    /// Records the pass. All three images end as colour attachments.
    pub fn record(&self, cmd: vk::CommandBuffer) {
        let Subtractor { pipeline, layout, .. } = &*self.subtractor;
        let device = pipeline.device();
        let sources =
            |from: Access, to: Access| self.sources.map(|source| source.transition(from, to));
        let [first, second] = sources(Access::COLOR_ATTACHMENT, Access::SAMPLED);
        let last_use = Access::discard(&[Access::COPY_SOURCE]);
        let own = self.image.transition(last_use, Access::COLOR_ATTACHMENT);
        barrier::images(device, cmd, &[first, second, own]);
        let decodes: Decodes = self.sources.map(|source| image::is_srgb(source.format).into());
        let color = rendering::loaded(&self.image).load_op(vk::AttachmentLoadOp::DONT_CARE);
        rendering::pass(device, cmd, self.image.extent, &[color], None, || {
            pipeline::bind(pipeline, cmd);
            pipeline::push(layout, cmd, &decodes);
            self.set.bind(cmd, layout.raw(), 0, 0);
            rendering::draw_fullscreen(device, cmd);
        });
        barrier::images(device, cmd, &sources(Access::SAMPLED, Access::COLOR_ATTACHMENT));
    }
}
