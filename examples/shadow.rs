//! Step 7: a knot and its shadow into `shadow.png`. One pass draws the depths that the sun sees,
//! and a second reads them as a texture.
//!
//!     cargo run --example shadow

mod shared;

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, DescriptorType, ImageUsageFlags};
use glam::camera::rh::{proj, view};
use glam::{Mat4, Vec3};
use shadelab::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use shadelab::gpu::format::DEPTH_FORMAT;
use shadelab::gpu::image::ImageDesc;
use shadelab::gpu::pipeline::{GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout};
use shadelab::gpu::texture::SamplerDesc;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, Device, Image, Pipeline, barrier, commands, rendering};
use shadelab::scene::Shape;
use shared::{Canvas, Constants, Mesh, Object, SIZE};

const MAP_SIZE: vk::Extent2D = vk::Extent2D { width: 1024, height: 1024 };

fn main() -> Result<()> {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log))?;
    let canvas = Canvas::new(&device)?;
    let meshes = [Mesh::new(&device, Shape::Knot, 20_000)?, Mesh::new(&device, Shape::Plane, 2)?];
    let flat = Mat4::from_rotation_x(-FRAC_PI_2);
    let knot = Mat4::from_translation(0.25 * Vec3::Y) * Mat4::from_rotation_x(-0.8);
    let floor = Mat4::from_translation(-0.7 * Vec3::Y) * flat * Mat4::from_scale(Vec3::splat(20.0));
    let objects = [(knot, Vec3::new(0.02, 0.36, 0.45)), (floor, Vec3::new(0.8, 0.66, 0.5))]
        .map(|(world_from_model, albedo)| Object { world_from_model, albedo, repeats: 1.0 });
    let (object_layout, objects) = shared::object_sets(&device, &objects)?;

    // The sun is a second camera. Its rays are parallel, so its projection is orthographic.
    let to_light = Vec3::new(-0.45, 0.85, 0.25).normalize();
    let sun_clip_from_world = proj::vulkan::orthographic(-1.6, 1.6, -1.6, 1.6, 0.0, 20.0)
        * view::look_at_mat4(10.0 * to_light, Vec3::ZERO, Vec3::Y);
    let camera =
        Constants { to_light, ambient: 0.16, ..Constants::new(Vec3::new(0.0, 2.7, 2.5), SIZE) };
    let sun = Constants { clip_from_world: sun_clip_from_world, ..camera };

    // The shadow map is a depth buffer that can also be sampled, by a sampler that compares.
    let usage = ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | ImageUsageFlags::SAMPLED;
    let map =
        Arc::new(Image::new(&device, "shadow map", ImageDesc::new(DEPTH_FORMAT, MAP_SIZE, usage))?);
    let sampler = SamplerDesc { compares: true, ..SamplerDesc::SMOOTH }.build(&device, "shadow")?;
    let mut contents = Resource::uniforms(&device, "sun", &[sun_clip_from_world])?;
    contents.push(Resource::Sampled(map.clone(), sampler));
    let bindings = [DescriptorType::UNIFORM_BUFFER, DescriptorType::COMBINED_IMAGE_SAMPLER];
    let sun_layout = SetLayout::new(&device, "sun", GRAPHICS_STAGES, &bindings)?;
    let sun_set = DescriptorSets::new(&sun_layout, "sun", vec![contents])?;

    // The sun's pipeline has no fragment shader and no colour. Its bias pushes each depth back a
    // little, so that a surface does not shadow itself.
    let sets = [&object_layout, &sun_layout];
    let layout = PipelineLayout::new(&device, "shadow", &sets, size_of::<Constants>())?;
    let lit = shared::pipeline("examples/object.vert", "examples/shadowed.frag")?;
    let depth_only = GraphicsPipelineDesc { fragment: &[], colors: &[], depth_bias: 3.0, ..lit };
    // SAFETY: the shaders agree with each other, with the inputs and with the layout.
    let (lit, depth_only) =
        unsafe { (lit.build(&layout, "lit")?, depth_only.build(&layout, "sun")?) };

    // SAFETY: the barriers give the map each layout in turn, the sets fit, and `run` waits.
    commands::run(&device, |cmd| unsafe {
        let draw_and_end = |constants: &Constants, pipeline: &Pipeline| {
            constants.bind_with(cmd, pipeline);
            for (index, mesh) in meshes.iter().enumerate() {
                shared::bind_set(cmd, pipeline, 0, objects.raw(index));
                mesh.draw(cmd);
            }
            device.raw.cmd_end_rendering(cmd.raw());
        };

        barrier::images(cmd, &[map.transition(Access::NOTHING, Access::DEPTH_ATTACHMENT)]);
        let stored = rendering::depth(&map).store_op(vk::AttachmentStoreOp::STORE);
        rendering::begin(cmd, MAP_SIZE, &[], Some(stored));
        draw_and_end(&sun, &depth_only);

        barrier::images(cmd, &[map.transition(Access::DEPTH_ATTACHMENT, Access::SAMPLED)]);
        canvas.begin(cmd);
        shared::bind_set(cmd, &lit, 1, sun_set.raw(0));
        draw_and_end(&camera, &lit);
    })?;

    // SAFETY: the pass has run.
    unsafe { canvas.save("shadow.png") }?;
    ensure!(log.count() == 0, "the validation layer found mistakes");
    Ok(())
}
