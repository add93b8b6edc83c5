//! Step 5: a sunflower of spheres into `uniforms.png`. Each has its place and its colour in a
//! uniform buffer, and a descriptor set that points the shader there.
//!
//!     cargo run --example uniforms

mod shared;

use anyhow::{Result, ensure};
use ash::vk;
use glam::{Mat4, Vec2, Vec3};
use shadelab::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use shadelab::gpu::pipeline::{GRAPHICS_STAGES, PipelineLayout};
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Device, commands};
use shadelab::scene::Shape;
use shared::{Canvas, Constants, Mesh, Object, SIZE};

const SPHERES: usize = 144;

/// Each seed of a sunflower lies 137.5° round from the last, and a little further out.
fn seed(index: usize) -> Object {
    let out = (index as f32 / SPHERES as f32).sqrt();
    let place = 1.1 * out * Vec2::from_angle(index as f32 * 137.508_f32.to_radians());
    Object {
        world_from_model: Mat4::from_translation(place.extend(0.0))
            * Mat4::from_scale(Vec3::splat(0.05 + 0.028 * out)),
        albedo: Vec3::new(1.0, 0.6, 0.05).lerp(Vec3::new(0.55, 0.02, 0.2), out),
        repeats: 1.0,
    }
}

fn main() -> Result<()> {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log))?;
    let (canvas, sphere) = (Canvas::new(&device)?, Mesh::new(&device, Shape::Sphere, 600)?);

    // The set layout is the shape that the shader expects: one uniform block, at binding 0.
    let bindings = [vk::DescriptorType::UNIFORM_BUFFER];
    let set_layout = SetLayout::new(&device, "object", GRAPHICS_STAGES, &bindings)?;
    // One buffer holds all the blocks, and each set points at one of them.
    let objects: Vec<Object> = (0..SPHERES).map(seed).collect();
    let blocks = Resource::uniforms(&device, "objects", &objects)?;
    let contents = blocks.into_iter().map(|block| vec![block]).collect();
    let sets = DescriptorSets::new(&set_layout, "object", contents)?;

    let layout = PipelineLayout::new(&device, "objects", &[&set_layout], size_of::<Constants>())?;
    let desc = shared::pipeline("examples/object.vert", "examples/object.frag")?;
    // SAFETY: the shaders agree with each other, with the inputs and with the layout.
    let pipeline = unsafe { desc.build(&layout, "objects") }?;

    // SAFETY: each set fits the layout, and `run` waits until the GPU is done with all of this.
    commands::run(&device, |cmd| unsafe {
        canvas.begin(cmd);
        Constants::new(Vec3::new(0.0, 0.0, 3.0), SIZE).bind_with(cmd, &pipeline);
        for index in 0..SPHERES {
            // The pipeline and the mesh stay the same. Only the set changes between the draws.
            let (point, set) = (vk::PipelineBindPoint::GRAPHICS, [sets.raw(index)]);
            device.raw.cmd_bind_descriptor_sets(cmd.raw(), point, layout.raw(), 0, &set, &[]);
            sphere.draw(cmd);
        }
        device.raw.cmd_end_rendering(cmd.raw());
    })?;

    // SAFETY: the pass has run.
    unsafe { canvas.save("uniforms.png") }?;
    ensure!(log.count() == 0, "the validation layer found mistakes");
    Ok(())
}
