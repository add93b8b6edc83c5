//! The lit sphere of steps 4 and 8: two pipelines that differ only in which shader does the
//! lighting. The light itself is in push constants, which are `shared::Constants`.

use std::sync::Arc;

use anyhow::Result;
use glam::Vec3;
use shadelab::gpu::pipeline::PipelineLayout;
use shadelab::gpu::{CommandBuffer, Device, Pipeline};
use shadelab::scene::Shape;

use crate::shared::{self, Canvas, Constants, Mesh, SIZE};

const TRIANGLES: u32 = 360;

pub struct Sphere {
    /// The picture.
    pub canvas: Canvas,
    /// Per vertex and per pixel, with their names.
    pub pipelines: [(&'static str, Arc<Pipeline>); 2],
    mesh: Mesh,
}

impl Sphere {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        // The layout has no descriptor sets, only room for the push constants.
        let layout = PipelineLayout::new(device, "light", &[], size_of::<Constants>())?;
        let build = |name: &'static str, vertex: &str, fragment: &str| -> Result<_> {
            // SAFETY: the shaders agree with each other, with the inputs and with the layout.
            Ok((name, unsafe { shared::pipeline(vertex, fragment)?.build(&layout, name) }?))
        };
        let pipelines = [
            build("per-vertex", "examples/per_vertex.vert", "examples/color.frag")?,
            build("per-pixel", "examples/per_pixel.vert", "examples/per_pixel.frag")?,
        ];
        let mesh = Mesh::new(device, Shape::Sphere, TRIANGLES)?;
        Ok(Self { canvas: Canvas::new(device)?, pipelines, mesh })
    }

    /// Records one whole pass with `pipeline`.
    ///
    /// # Safety
    /// `pipeline` is one of the sphere's, `cmd` is its device's, and the sphere outlives `cmd`.
    pub unsafe fn record(&self, cmd: &CommandBuffer, pipeline: &Pipeline) {
        // SAFETY: the caller's promise.
        unsafe {
            self.canvas.begin(cmd);
            // The bytes are copied into the command buffer: no buffer, descriptor or barrier.
            Constants::new(Vec3::new(0.0, 0.0, 3.0), SIZE).bind_with(cmd, pipeline);
            self.mesh.draw(cmd);
            cmd.device().raw.cmd_end_rendering(cmd.raw());
        }
    }
}
