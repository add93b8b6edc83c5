//! The triangles' edges, drawn over a finished cell in a pass of their own.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, ImageUsageFlags as Usage};

use super::{Cell, Studio};
use crate::gpu::frames::Frame;
use crate::gpu::image::{self, DEPTH_FORMAT};
use crate::gpu::pipeline::{self, Graphics};
use crate::gpu::{Access, Device, Image, Owned, barrier, rendering};
use crate::render::geometry::Geometry;
use crate::render::{Assets, Pipelines, spirv};

/// Refuses a device that cannot draw a triangle's edges, as many mobile ones cannot.
pub fn check(device: &Device) -> Result<()> {
    ensure!(
        device.adapter.features.fill_mode_non_solid == vk::TRUE,
        "this device cannot draw a wireframe"
    );
    Ok(())
}

/// Two pipelines: invisible faces that hide the far side, then the edges.
pub(super) struct Edges([Owned<vk::Pipeline>; 2]);

impl Edges {
    pub fn new(pipelines: &Pipelines, format: vk::Format) -> Result<Self> {
        check(pipelines.device())?;
        let both = Graphics {
            vertex: spirv::embedded("lab/wireframe.vert")?,
            fragment: spirv::embedded("lab/wireframe.frag")?,
            inputs: &[Geometry::POSITIONS],
            colors: &[format],
            depth: Some(DEPTH_FORMAT),
            blend: true,
            ..Default::default()
        };
        let faces = Graphics { constants: &[vk::FALSE], depth_bias: 1.5, ..both };
        let edges =
            Graphics { constants: &[vk::TRUE], polygon_mode: vk::PolygonMode::LINE, ..both };
        let layout = &pipelines.mesh_layout;
        Ok(Self([faces.build(layout, "wireframe faces")?, edges.build(layout, "wireframe edges")?]))
    }
}

pub(super) struct Wireframe {
    /// For each cell, since their formats may differ.
    edges: Vec<Arc<Edges>>,
    /// The timed pass does not store its depth, and must not have to for our sake.
    depth: Image,
}

impl Wireframe {
    pub fn new(studio: &mut Studio, cells: &[Cell]) -> Result<Self> {
        let edges =
            cells.iter().map(|cell| studio.edges(cell.image().format)).collect::<Result<_>>()?;
        let extent = cells[0].image().extent;
        let info = image::describe(DEPTH_FORMAT, extent, Usage::DEPTH_STENCIL_ATTACHMENT);
        Ok(Self { edges, depth: Image::new(studio.pipelines.device(), "wireframe depth", &info)? })
    }

    /// Records the edges over what the `cells` have drawn.
    pub fn record(&self, Frame { cmd, slot }: Frame, cells: &[Cell], assets: &Assets) {
        for (cell, edges) in cells.iter().zip(&self.edges) {
            let (device, color) = (edges.0[0].device(), cell.image());
            let last_use = Access::discard(&[Access::DEPTH_ATTACHMENT]);
            let transitions = [
                color.transition(Access::COLOR_ATTACHMENT, Access::COLOR_ATTACHMENT),
                self.depth.transition(last_use, Access::DEPTH_ATTACHMENT),
            ];
            barrier::images(device, cmd, &transitions);
            let depth = Some(rendering::depth(&self.depth));
            rendering::pass(device, cmd, color.extent, &[rendering::loaded(color)], depth, || {
                cell.pass.bind(cmd, slot);
                for pipeline in &edges.0 {
                    pipeline::bind(pipeline, cmd);
                    assets.geometry.draw(cmd, &(0..assets.content.mesh.indices.len() as u32));
                }
            });
        }
    }
}
