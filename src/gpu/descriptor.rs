//! Descriptors: how a shader finds buffers and textures. A layout lists a set's bindings, a pool
//! provides the sets, and a write points each binding at a resource.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type};
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use super::texture::Sampler;
use super::{Buffer, Device, Image, Owned};

/// Every device allows a set this many descriptors.
const MAX_BINDINGS: usize = 1024;

/// What one binding points at.
#[derive(Clone)]
pub enum Resource {
    /// A range of bytes of a uniform buffer.
    Uniform(Arc<Buffer>, Range<usize>),
    /// A whole storage buffer.
    Storage(Arc<Buffer>),
    /// An image, which must be in the `READ_ONLY_OPTIMAL` layout when it is read, and a sampler.
    Sampled(Arc<Image>, Sampler),
}

impl Resource {
    /// A uniform block for each of `values`. They share one buffer, in which each starts at a
    /// multiple of the device's `minUniformBufferOffsetAlignment`.
    pub fn uniforms<T: Pod>(device: &Arc<Device>, name: &str, values: &[T]) -> Result<Vec<Self>> {
        let alignment = device.adapter.properties.limits.min_uniform_buffer_offset_alignment;
        let stride = size_of::<T>().next_multiple_of(alignment as usize);
        let (size, usage) = (stride * values.len(), Usage::UNIFORM_BUFFER);
        let mut buffer = Buffer::new(device, name, size, usage, MemoryLocation::CpuToGpu)?;
        for (index, &value) in values.iter().enumerate() {
            buffer.write(stride * index, &[value]);
        }
        let buffer = Arc::new(buffer);
        let block = |start: usize| Self::Uniform(buffer.clone(), start..start + size_of::<T>());
        Ok((0..size).step_by(stride).map(block).collect())
    }

    /// Whether a descriptor of this `kind`, on `device`, may point at it.
    fn suits(&self, kind: Type, device: &Arc<Device>) -> bool {
        let limits = &device.adapter.properties.limits;
        match self {
            Self::Uniform(buffer, range) => {
                kind == Type::UNIFORM_BUFFER
                    && Arc::ptr_eq(buffer.device(), device)
                    && buffer.usage.contains(Usage::UNIFORM_BUFFER)
                    && range.end <= buffer.size()
                    && (1..=limits.max_uniform_buffer_range as usize).contains(&range.len())
                    && (range.start as u64)
                        .is_multiple_of(limits.min_uniform_buffer_offset_alignment)
            }
            Self::Storage(buffer) => {
                kind == Type::STORAGE_BUFFER
                    && Arc::ptr_eq(buffer.device(), device)
                    && buffer.usage.contains(Usage::STORAGE_BUFFER)
                    && buffer.size() <= limits.max_storage_buffer_range as usize
            }
            Self::Sampled(image, sampler) => {
                kind == Type::COMBINED_IMAGE_SAMPLER
                    && Arc::ptr_eq(image.device(), device)
                    && Arc::ptr_eq(sampler.device(), device)
                    && image.usage.contains(vk::ImageUsageFlags::SAMPLED)
            }
        }
    }
}

/// The shape of a descriptor set.
pub struct SetLayout {
    pub(super) raw: Owned<vk::DescriptorSetLayout>,
    pub(super) types: Vec<Type>,
}

impl SetLayout {
    /// Makes a layout whose binding `i` holds one descriptor of `types[i]`, seen by `stages`.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        stages: vk::ShaderStageFlags,
        types: &[Type],
    ) -> Result<Arc<Self>> {
        let known = [Type::UNIFORM_BUFFER, Type::STORAGE_BUFFER, Type::COMBINED_IMAGE_SAMPLER];
        ensure!(
            (1..=MAX_BINDINGS).contains(&types.len())
                && types.iter().all(|kind| known.contains(kind))
                && (vk::ShaderStageFlags::ALL_GRAPHICS | vk::ShaderStageFlags::COMPUTE)
                    .contains(stages),
            "the {name} set cannot have the bindings {types:?} in {stages:?}"
        );
        let binding = |(index, &kind): (u32, &Type)| {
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
        Ok(Arc::new(Self { raw: Owned::new(device, raw, name), types: types.to_vec() }))
    }
}

/// Sets of one layout, in a pool that fits them exactly. They are written once, and share
/// ownership of all that they point at.
pub struct DescriptorSets {
    sets: Vec<vk::DescriptorSet>,
    _pool: Owned<vk::DescriptorPool>,
    contents: Vec<Vec<Resource>>,
    _layout: Arc<SetLayout>,
}

impl DescriptorSets {
    /// Makes one set for each list of resources, which is in binding order.
    pub fn new(layout: &Arc<SetLayout>, name: &str, contents: Vec<Vec<Resource>>) -> Result<Self> {
        let device = layout.raw.device();
        let fits = |resources: &Vec<Resource>| {
            resources.len() == layout.types.len()
                && resources.iter().zip(&layout.types).all(|(one, &kind)| one.suits(kind, device))
        };
        ensure!(
            !contents.is_empty() && contents.iter().all(fits),
            "the resources of the {name} set do not fit its layout"
        );
        let count = contents.len() as u32;
        let size = |&ty: &Type| vk::DescriptorPoolSize { ty, descriptor_count: count };
        let sizes: Vec<_> = layout.types.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        // SAFETY: `info` is complete.
        let pool =
            Owned::new(device, unsafe { device.raw.create_descriptor_pool(&info, None) }?, name);
        let layouts = vec![layout.raw.raw(); contents.len()];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw())
            .set_layouts(&layouts);
        // SAFETY: the pool is ours alone, and frees the sets when it is destroyed.
        let sets = unsafe { device.raw.allocate_descriptor_sets(&info) }?;
        for (&set, resources) in sets.iter().zip(&contents) {
            device.name(set, name);
            for (binding, resource) in resources.iter().enumerate() {
                let target = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding as u32)
                    .descriptor_type(layout.types[binding]);
                write(device, target, resource);
            }
        }
        Ok(Self { sets, _pool: pool, contents, _layout: layout.clone() })
    }

    /// The handle of set `index`.
    pub fn raw(&self, index: usize) -> vk::DescriptorSet {
        self.sets[index]
    }

    /// Writes `value` into the uniform block at `binding` of the first set. It is refused while
    /// anything else shares that buffer, since the GPU might be reading it.
    pub fn write_uniform<T: Pod>(&mut self, binding: usize, value: T) -> Result<()> {
        let Resource::Uniform(buffer, range) = &mut self.contents[0][binding] else {
            bail!("binding {binding} is not a uniform block");
        };
        Arc::get_mut(buffer).context("the buffer is shared")?.write(range.start, &[value]);
        Ok(())
    }
}

fn write(device: &Device, target: vk::WriteDescriptorSet, resource: &Resource) {
    let bytes = |buffer: &Buffer, range: Range<usize>| {
        let (offset, range) = (range.start as u64, range.len() as u64);
        [vk::DescriptorBufferInfo { buffer: buffer.raw(), offset, range }]
    };
    let image_layout = vk::ImageLayout::READ_ONLY_OPTIMAL;
    // SAFETY: the set is new, so no command uses it, and the resource suits the binding.
    let update =
        |write: vk::WriteDescriptorSet| unsafe { device.raw.update_descriptor_sets(&[write], &[]) };
    match resource {
        Resource::Uniform(buffer, range) => {
            update(target.buffer_info(&bytes(buffer, range.clone())))
        }
        Resource::Storage(buffer) => update(target.buffer_info(&bytes(buffer, 0..buffer.size()))),
        Resource::Sampled(image, sampler) => {
            let (sampler, image_view) = (sampler.raw(), image.view);
            let info = vk::DescriptorImageInfo { sampler, image_view, image_layout };
            update(target.image_info(&[info]))
        }
    }
}
