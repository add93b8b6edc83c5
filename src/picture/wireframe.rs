//! The triangles' edges, drawn over a finished cell in a pass of their own.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};

use crate::gpu::frames::Frame;
use crate::gpu::image::{self, DEPTH_FORMAT};
use crate::gpu::pipeline::{self, Graphics};
use crate::gpu::{Access, Image, barrier, rendering};
use crate::render::geometry::Geometry;
use crate::render::variant::Variant;
use crate::render::{Assets, Pass, Pipeline, Pipelines, Target};
use crate::scene::Model;

pub struct Wireframe {
    /// For each format: invisible faces that hide the far side, then the edges.
    pipelines: HashMap<vk::Format, [Pipeline; 2]>,
    /// The timed pass does not store its depth, and must not have to for our sake.
    depth: Image,
}

impl Wireframe {
    pub fn new(shared: &Pipelines, targets: &[&Target]) -> Result<Self> {
        let device = shared.device();
        ensure!(
            device.adapter.features.fill_mode_non_solid == vk::TRUE,
            "this device cannot draw a wireframe"
        );
        let mut pipelines = HashMap::new();
        for format in targets.iter().map(|target| target.color.format) {
            let both = Graphics {
                inputs: &Geometry::inputs(Default::default(), false),
                colors: &[format],
                depth: Some(DEPTH_FORMAT),
                blend: true,
                ..Default::default()
            };
            let faces = Graphics { depth_bias: 1.5, ..both };
            let edges = Graphics { polygon_mode: vk::PolygonMode::LINE, ..both };
            let get = |visible: u32, state: Graphics| {
                let shaders = ["unlit.vert", "lab/wireframe.frag"].map(Variant::plain);
                shared.get(&shared.mesh_layout, &Model::unlit(), shaders, [visible, 0, 0], state)
            };
            pipelines.insert(format, [get(vk::FALSE, faces)?, get(vk::TRUE, edges)?]);
        }
        let info =
            image::describe(DEPTH_FORMAT, targets[0].color.extent, Usage::DEPTH_STENCIL_ATTACHMENT);
        Ok(Self { pipelines, depth: Image::new(device, "wireframe depth", &info)? })
    }

    /// Records the edges over what `pass` has drawn.
    pub fn record(&self, Frame { cmd, slot }: Frame, pass: &Pass, assets: &Assets) {
        let color = &pass.target.color;
        let pipelines = &self.pipelines[&color.format];
        let device = pipelines[0].device();
        let transitions = [
            color.transition(Access::COLOR_ATTACHMENT, Access::COLOR_ATTACHMENT),
            self.depth
                .transition(Access::discard(&[Access::DEPTH_ATTACHMENT]), Access::DEPTH_ATTACHMENT),
        ];
        barrier::images(device, cmd, &transitions);
        let depth = Some(rendering::depth(&self.depth));
        rendering::pass(device, cmd, color.extent, &[rendering::loaded(color)], depth, || {
            pass.bind(cmd, slot);
            for pipeline in pipelines {
                pipeline::bind(pipeline, cmd);
                assets.geometry.draw(cmd, &(0..assets.content.mesh.indices.len() as u32));
            }
        });
    }
}
