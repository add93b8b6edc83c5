//! The triangles' edges, drawn over a finished cell in a pass of their own.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};

use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::image::ImageDesc;
use crate::gpu::pipeline::GraphicsPipelineDesc;
use crate::gpu::{Access, CommandBuffer, Device, Image, Pipeline, barrier, rendering};
use crate::render::geometry::Geometry;
use crate::render::{Pass, Pipelines, spirv, viewport_over};

/// Refuses a device that cannot draw a triangle's edges, as many mobile ones cannot.
pub fn check(device: &Device) -> Result<()> {
    ensure!(
        device.adapter.features.fill_mode_non_solid == vk::TRUE,
        "this device cannot draw a wireframe"
    );
    Ok(())
}

/// Two pipelines: invisible faces that hide the far side, then the edges.
#[derive(Clone)]
pub(super) struct WireframePipelines([Arc<Pipeline>; 2]);

impl WireframePipelines {
    pub fn new(pipelines: &Pipelines, format: vk::Format) -> Result<Self> {
        check(pipelines.device())?;
        let both = GraphicsPipelineDesc {
            vertex: spirv::embedded("lab/wireframe.vert")?,
            fragment: spirv::embedded("lab/wireframe.frag")?,
            inputs: &[Geometry::POSITIONS],
            colors: &[format],
            depth: Some(DEPTH_FORMAT),
            blend: true,
            ..Default::default()
        };
        let faces = GraphicsPipelineDesc { constants: &[vk::FALSE], depth_bias: 1.5, ..both };
        let edges = GraphicsPipelineDesc {
            constants: &[vk::TRUE],
            polygon_mode: vk::PolygonMode::LINE,
            ..both
        };
        let layout = &pipelines.mesh_layout;
        // SAFETY: the shaders were written for this layout, and the device can draw lines.
        Ok(Self(unsafe {
            [faces.build(layout, "wireframe faces")?, edges.build(layout, "wireframe edges")?]
        }))
    }
}

/// What draws the edges over one cell.
pub(super) struct Wireframe {
    pipelines: WireframePipelines,
    /// The timed pass does not store its depth, and must not have to for our sake.
    depth: Image,
    color: Arc<Image>,
    /// The part of `color` that the picture fills.
    area: vk::Rect2D,
}

impl Wireframe {
    pub fn new(
        pipelines: WireframePipelines,
        color: &Arc<Image>,
        area: vk::Rect2D,
    ) -> Result<Arc<Self>> {
        let desc = ImageDesc::new(DEPTH_FORMAT, color.extent, Usage::DEPTH_STENCIL_ATTACHMENT);
        let depth = Image::new(color.device(), "wireframe depth", desc)?;
        Ok(Arc::new(Self { pipelines, depth, color: color.clone(), area }))
    }

    /// Records the edges of the mesh that `pass` draws.
    ///
    /// # Safety
    /// `cmd` has just recorded `pass`, and has left our image as a colour attachment.
    pub unsafe fn record(self: &Arc<Self>, cmd: &CommandBuffer, pass: &Pass) {
        cmd.keep(self);
        let (color, geometry) = (&self.color, &pass.assets().geometry);
        let last_use = Access::discard(&[Access::DEPTH_ATTACHMENT]);
        let transitions = [
            color.transition(Access::COLOR_ATTACHMENT, Access::COLOR_ATTACHMENT),
            self.depth.transition(last_use, Access::DEPTH_ATTACHMENT),
        ];
        let (colors, depth) = ([rendering::loaded(color)], rendering::depth(&self.depth));
        let (device, raw, pipelines) = (&cmd.device().raw, cmd.raw(), &self.pipelines.0);
        let (graphics, layout) = (vk::PipelineBindPoint::GRAPHICS, pipelines[0].layout().raw());
        // SAFETY: the caller's promise, by which `cmd` also keeps the pass's mesh and view.
        unsafe {
            barrier::images(cmd, &transitions);
            rendering::begin(cmd, color.extent, &colors, Some(depth));
            device.cmd_set_viewport(raw, 0, &[viewport_over(self.area)]);
            device.cmd_bind_descriptor_sets(
                raw,
                graphics,
                layout,
                0,
                &[pass.view_set().raw(0)],
                &[],
            );
            for (binding, buffer) in geometry.vertex_buffers() {
                device.cmd_bind_vertex_buffers(raw, binding, &[buffer], &[0]);
            }
            device.cmd_bind_index_buffer(raw, geometry.indices.raw(), 0, geometry.index_type);
            for pipeline in pipelines {
                device.cmd_bind_pipeline(raw, graphics, pipeline.raw());
                device.cmd_draw_indexed(raw, geometry.index_count, 1, 0, 0, 0);
            }
            device.cmd_end_rendering(raw);
        }
    }
}
