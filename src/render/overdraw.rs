//! Counts how often a pass runs its fragment shaders, by drawing its mesh again with one that counts.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, BufferUsageFlags, ImageUsageFlags};
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::geometry::Geometry;
use super::{Pass, Pipelines, spirv};
use crate::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::image::ImageDesc;
use crate::gpu::pipeline::{GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout};
use crate::gpu::{
    Access, Buffer, CommandBuffer, Device, Image, Pipeline, barrier, commands, rendering,
};
use crate::scene::Setup;
use crate::scene::material::AlphaMode;
use crate::scene::mesh::Faces;

const NAME: &str = "overdraw";
const LANES_A_QUAD: u64 = 4;

/// `Places` in `shaders/lab/count_quads.frag`.
type Places = [u32; 2];

/// Refuses a device whose fragment shaders cannot count.
pub fn check(device: &Device) -> Result<()> {
    ensure!(
        device.adapter.features.fragment_stores_and_atomics == vk::TRUE,
        "this device cannot count shader runs: it lacks fragmentStoresAndAtomics"
    );
    Ok(())
}

/// The lanes that a pass shades, helpers included.
#[derive(Clone, Debug)]
pub struct ShadedLanes {
    /// For each part of the mesh.
    pub of_parts: Vec<u64>,
    /// In the lighting pass, if the stage is deferred.
    pub of_lighting: u64,
}

impl ShadedLanes {
    /// All of them.
    pub fn total(&self) -> u64 {
        self.of_parts.iter().sum::<u64>() + self.of_lighting
    }
}

/// The counts for one set-up, and what makes them.
pub struct Overdraw {
    /// A `u32` for each quad of the picture, and then one for each part of the mesh.
    pub(crate) counts: Arc<Buffer>,
    /// The picture's size in quads.
    pub(crate) quads: UVec2,
    pub(crate) is_deferred: bool,
    /// One for each part.
    pipelines: Vec<Arc<Pipeline>>,
    set: DescriptorSets,
    depth: Image,
}

impl Overdraw {
    /// Prepares to count `pass`, which draws `setup`.
    pub fn new(lighting: &Pipelines, pass: &Pass, setup: &Setup) -> Result<Arc<Self>> {
        let (device, target, parts) =
            (lighting.device(), pass.target(), &pass.assets().content.mesh.parts);
        check(device)?;
        let counts_set = SetLayout::new(
            device,
            NAME,
            vk::ShaderStageFlags::FRAGMENT,
            &[vk::DescriptorType::STORAGE_BUFFER],
        )?;
        let layout = PipelineLayout::new(
            device,
            NAME,
            &[lighting.mesh_layout.set(0), &counts_set],
            size_of::<Places>(),
        )?;
        let (mut known, mut pipelines) = (Vec::<(_, Arc<Pipeline>)>::new(), Vec::new());
        for part in parts {
            let desc = GraphicsPipelineDesc {
                vertex: spirv::embedded("lab/wireframe.vert")?,
                fragment: spirv::embedded("lab/count_quads.frag")?,
                inputs: &[Geometry::POSITIONS],
                cull: match setup.world.faces_of(part) {
                    Faces::Front => vk::CullModeFlags::BACK,
                    Faces::Both => vk::CullModeFlags::NONE,
                },
                depth: Some(DEPTH_FORMAT),
                // Only its own shader knows where a masked part hides something, so it hides nothing.
                depth_write: part.material.alpha_mode == AlphaMode::Opaque,
                samples: target.desc.samples,
                ..Default::default()
            };
            let key = (desc.cull, desc.depth_write);
            if known.iter().all(|(other, _)| *other != key) {
                // SAFETY: the shaders were written for this layout, and `check` found their feature.
                known.push((key, unsafe { desc.build(&layout, NAME) }?));
            }
            pipelines.extend(
                known.iter().find(|(other, _)| *other == key).map(|(_, pipeline)| pipeline.clone()),
            );
        }

        let quads = (target.desc.size + 1) / 2;
        let bytes = size_of::<u32>() * (quads.element_product() as usize + parts.len());
        let usage = BufferUsageFlags::STORAGE_BUFFER
            | BufferUsageFlags::TRANSFER_DST
            | BufferUsageFlags::TRANSFER_SRC;
        let counts =
            Arc::new(Buffer::new(device, "shader runs", bytes, usage, MemoryLocation::GpuOnly)?);
        let depth = ImageDesc::new(
            DEPTH_FORMAT,
            target.desc.tile(0).extent,
            ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
        );
        Ok(Arc::new(Self {
            set: DescriptorSets::new(
                &counts_set,
                NAME,
                vec![vec![Resource::Storage(counts.clone())]],
            )?,
            depth: Image::new(
                device,
                "overdraw depth",
                ImageDesc { samples: target.desc.samples, ..depth },
            )?,
            is_deferred: pass.lighting_pipeline().is_some(),
            counts,
            quads,
            pipelines,
        }))
    }

    /// Records the counting, after which any command may read the counts.
    ///
    /// # Safety
    /// `cmd` is outside a pass, and `pass` is the one that this was made for, on the same device.
    pub unsafe fn record(self: &Arc<Self>, cmd: &CommandBuffer, pass: &Pass) {
        let (assets, geometry) = (pass.assets(), &pass.assets().geometry);
        cmd.keep(self);
        cmd.keep(assets);
        cmd.keep(pass.view_set());
        let (device, raw, layout) =
            (&cmd.device().raw, cmd.raw(), self.pipelines[0].layout().raw());
        let graphics = vk::PipelineBindPoint::GRAPHICS;
        let last_use = Access::discard(&[Access::DEPTH_ATTACHMENT]);
        // SAFETY: the caller's promise. `cmd` keeps all that these commands use, and the buffer has a
        // count for each quad and each part.
        unsafe {
            barrier::memory(cmd, Access::EVERYTHING, Access::COPY_DESTINATION);
            device.cmd_fill_buffer(raw, self.counts.raw(), 0, vk::WHOLE_SIZE, 0);
            barrier::memory(cmd, Access::COPY_DESTINATION, Access::EVERYTHING);
            barrier::images(cmd, &[self.depth.transition(last_use, Access::DEPTH_ATTACHMENT)]);
            rendering::begin(cmd, self.depth.extent, &[], Some(rendering::depth(&self.depth)));
            device.cmd_bind_descriptor_sets(
                raw,
                graphics,
                layout,
                0,
                &[pass.view_set().raw(0), self.set.raw(0)],
                &[],
            );
            for (binding, buffer) in geometry.vertex_buffers() {
                device.cmd_bind_vertex_buffers(raw, binding, &[buffer], &[0]);
            }
            device.cmd_bind_index_buffer(raw, geometry.indices.raw(), 0, geometry.index_type);
            device.cmd_set_front_face(raw, pass.front_face);
            for (_, viewport) in pass.viewports(self.depth.extent.into()) {
                device.cmd_set_viewport(raw, 0, &[viewport]);
                let totals = self.quads.element_product()..;
                for ((part, pipeline), total) in
                    assets.content.mesh.parts.iter().zip(&self.pipelines).zip(totals)
                {
                    let places: Places = [self.quads.x, total];
                    device.cmd_bind_pipeline(raw, graphics, pipeline.raw());
                    device.cmd_push_constants(
                        raw,
                        layout,
                        GRAPHICS_STAGES,
                        0,
                        bytemuck::bytes_of(&places),
                    );
                    device.cmd_draw_indexed(
                        raw,
                        part.indices.len() as u32,
                        1,
                        part.indices.start,
                        0,
                        0,
                    );
                }
            }
            device.cmd_end_rendering(raw);
            barrier::memory(cmd, Access::EVERYTHING, Access::EVERYTHING);
        }
    }
}

/// Counts the lanes of `pass`, which draws `setup`, and waits for the answer.
pub fn count(lighting: &Pipelines, pass: &Pass, setup: &Setup) -> Result<ShadedLanes> {
    let (device, overdraw) = (lighting.device(), Overdraw::new(lighting, pass, setup)?);
    ensure!(Arc::ptr_eq(device, pass.target().color.device()), "the pass is on another device");
    let size = overdraw.counts.size();
    let copy = Buffer::new(
        device,
        "shader runs",
        size,
        BufferUsageFlags::TRANSFER_DST,
        MemoryLocation::GpuToCpu,
    )?;
    let whole = vk::BufferCopy::default().size(size as u64);
    // SAFETY: it was made for this pass, the buffers are of one size, and `run` waits.
    commands::run(device, |cmd| unsafe {
        overdraw.record(cmd, pass);
        device.raw.cmd_copy_buffer(cmd.raw(), overdraw.counts.raw(), copy.raw(), &[whole]);
        barrier::memory(cmd, Access::COPY_DESTINATION, Access::HOST_READ);
    })?;
    // SAFETY: the copy has finished.
    let counts: Vec<u32> = unsafe { copy.bytes() }[..size]
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| u32::from_ne_bytes(bytes))
        .collect();
    let (of_quads, of_parts) = counts.split_at(overdraw.quads.element_product() as usize);
    let lit_again = of_quads.iter().filter(|&&runs| overdraw.is_deferred && runs > 0).count();
    Ok(ShadedLanes {
        of_parts: of_parts.iter().map(|&runs| LANES_A_QUAD * u64::from(runs)).collect(),
        of_lighting: LANES_A_QUAD * lit_again as u64,
    })
}
