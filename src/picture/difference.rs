//! The amplified difference between two cells.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, ImageUsageFlags as Usage};

use crate::gpu::descriptor::{Resource, Sets};
use crate::gpu::image::{self, ImageRef};
use crate::gpu::pipeline::{self, Graphics};
use crate::gpu::{Access, Image, Owned, barrier, rendering, texture};
use crate::render::target::color_format;
use crate::render::variant::Variant;
use crate::render::{Pipeline, Pipelines, Target};
use crate::scene::{ColorSpace, Model};

/// How many times the difference is amplified.
pub const GAIN: u32 = 8;

pub struct Difference {
    pub image: Image,
    sources: [ImageRef; 2],
    set: Sets,
    pipeline: Pipeline,
    shared: Arc<Pipelines>,
    _sampler: Owned<vk::Sampler>,
}

impl Difference {
    /// The targets must outlive it.
    pub fn new(shared: &Arc<Pipelines>, targets: [&Target; 2]) -> Result<Self> {
        let (device, name) = (shared.device(), "difference");
        let sources = targets.map(|target| *target.color);
        let format = color_format(ColorSpace::Gamma, image::is_bgra(sources[0].format));
        let info = image::describe(
            format,
            sources[0].extent,
            Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC,
        );
        let sampler = texture::sampler(device, name, vk::Filter::NEAREST, Default::default())?;
        let resources = sources.map(|source| Resource::Sampled(source.view, sampler.raw()));
        let [first_decodes, second_decodes] =
            sources.map(|source| u32::from(source.format != format));
        let state = Graphics { colors: &[format], ..Default::default() };
        let shaders = ["fullscreen.vert", "lab/difference.frag"].map(Variant::plain);
        let constants = [GAIN, first_decodes, second_decodes];
        Ok(Self {
            image: Image::new(device, name, &info)?,
            sources,
            set: Sets::new(&shared.pair_set, name, &[resources.to_vec()])?,
            pipeline: shared.get(
                &shared.pair_layout,
                &Model::unlit(),
                shaders,
                constants,
                state,
            )?,
            shared: shared.clone(),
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
            self.set.bind(cmd, self.shared.pair_layout.raw(), 0, 0);
            rendering::draw_fullscreen(device, cmd);
        });
        barrier::images(device, cmd, &sources(Access::SAMPLED, Access::COLOR_ATTACHMENT));
    }
}
