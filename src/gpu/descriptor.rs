//! Descriptors: how a shader finds buffers and textures. A layout lists a set's bindings, a pool
//! provides the sets, and a write points each binding at a resource.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::{Buffer, Device, Owned};

/// What one binding points at.
#[derive(Clone)]
pub enum Resource<'a> {
    /// A range of bytes of a uniform buffer.
    Uniform(&'a Buffer, Range<usize>),
    /// A whole storage buffer.
    Storage(&'a Buffer),
    /// An image that is ready for shaders to read, and a sampler.
    Sampled(vk::ImageView, vk::Sampler),
}

/// The shape of a descriptor set.
pub struct SetLayout {
    raw: Owned<vk::DescriptorSetLayout>,
    types: Vec<vk::DescriptorType>,
}

impl SetLayout {
    /// Makes a layout whose binding `i` holds one descriptor of `types[i]`, seen by `stages`.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        stages: vk::ShaderStageFlags,
        types: &[vk::DescriptorType],
    ) -> Result<Self> {
        let binding = |(index, &kind): (u32, &vk::DescriptorType)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(stages)
        };
        let bindings: Vec<_> = (0..).zip(types).map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the binding numbers are distinct.
        let raw = unsafe { device.raw.create_descriptor_set_layout(&info, None) }?;
        Ok(Self { raw: Owned::new(device, raw, name), types: types.to_vec() })
    }

    /// The handle.
    pub fn raw(&self) -> vk::DescriptorSetLayout {
        self.raw.raw()
    }
}

/// Sets of one layout, in a pool that fits them exactly. They are written once and never change.
pub struct Sets {
    pool: Owned<vk::DescriptorPool>,
    sets: Vec<vk::DescriptorSet>,
}

impl Sets {
    /// Makes one set for each list of resources, which is in binding order.
    pub fn new(layout: &SetLayout, name: &str, contents: &[Vec<Resource>]) -> Result<Self> {
        let device = layout.raw.device();
        let count = contents.len() as u32;
        let size =
            |&ty: &vk::DescriptorType| vk::DescriptorPoolSize { ty, descriptor_count: count };
        let sizes: Vec<_> = layout.types.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        // SAFETY: `info` is complete.
        let pool =
            Owned::new(device, unsafe { device.raw.create_descriptor_pool(&info, None) }?, name);
        let layouts = vec![layout.raw(); contents.len()];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw())
            .set_layouts(&layouts);
        // SAFETY: the pool is ours alone, and frees the sets when it is destroyed.
        let sets = unsafe { device.raw.allocate_descriptor_sets(&info) }?;
        for (&set, resources) in sets.iter().zip(contents) {
            device.name(set, name);
            for (binding, resource) in resources.iter().enumerate() {
                let target = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding as u32)
                    .descriptor_type(layout.types[binding]);
                write(device, target, resource);
            }
        }
        Ok(Self { pool, sets })
    }

    /// The handle of set `index`.
    pub fn raw(&self, index: usize) -> vk::DescriptorSet {
        self.sets[index]
    }

    /// Records binding set `index` as the graphics shaders' `set = number`.
    pub fn bind(
        &self,
        cmd: vk::CommandBuffer,
        layout: vk::PipelineLayout,
        number: u32,
        index: usize,
    ) {
        let (device, point) = (&self.pool.device().raw, vk::PipelineBindPoint::GRAPHICS);
        // SAFETY: `cmd` is recording, and the caller's layout has our set layout at `number`.
        unsafe {
            device.cmd_bind_descriptor_sets(cmd, point, layout, number, &[self.sets[index]], &[])
        };
    }
}

fn write(device: &Device, target: vk::WriteDescriptorSet, resource: &Resource) {
    let bytes = |buffer: &Buffer, range: Range<usize>| {
        let (offset, range) = (range.start as u64, range.len() as u64);
        [vk::DescriptorBufferInfo { buffer: buffer.raw(), offset, range }]
    };
    let image_layout = vk::ImageLayout::READ_ONLY_OPTIMAL;
    // SAFETY: the set is new, so no command uses it.
    let update =
        |write: vk::WriteDescriptorSet| unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
    match *resource {
        Resource::Uniform(buffer, ref range) => {
            update(target.buffer_info(&bytes(buffer, range.clone())))
        }
        Resource::Storage(buffer) => update(target.buffer_info(&bytes(buffer, 0..buffer.size()))),
        Resource::Sampled(image_view, sampler) => {
            update(target.image_info(&[vk::DescriptorImageInfo {
                sampler,
                image_view,
                image_layout,
            }]))
        }
    }
}
