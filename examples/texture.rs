//! Step 6: a tiled floor into `texture.png`, on the left without mipmaps and on the right with them.
//!
//!     cargo run --example texture

mod shared;

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use glam::{Mat4, Vec3};
use shadelab::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use shadelab::gpu::pipeline::{GRAPHICS_STAGES, PipelineLayout};
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Device, commands, texture};
use shadelab::scene::Shape;
use shared::{Canvas, Constants, Mesh, Object, SIZE};

fn main() -> Result<()> {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log))?;
    let (canvas, floor) = (Canvas::new(&device)?, Mesh::new(&device, Shape::Plane, 2)?);
    let world_from_model = Mat4::from_rotation_x(-FRAC_PI_2) * Mat4::from_scale(Vec3::splat(100.0));
    let object = Object { world_from_model, albedo: Vec3::splat(1.5), repeats: 240.0 };
    let (object_layout, objects) = shared::object_sets(&device, &[object])?;

    // A sampler says how to read a texture: blend neighbouring pixels, and repeat past the edges.
    let (filters, wrap) = ([vk::Filter::LINEAR; 2], [vk::SamplerAddressMode::REPEAT; 2]);
    let sampler = texture::sampler(&device, "tile", filters, wrap)?;
    // The same pixels twice. For the second, `upload` also makes ever smaller copies.
    let mut contents = Vec::new();
    for mipmaps in [false, true] {
        let image = texture::upload(&device, "tile", &shared::tile(), true, mipmaps)?;
        contents.push(vec![Resource::Sampled(Arc::new(image), sampler.clone())]);
    }
    let bindings = [vk::DescriptorType::COMBINED_IMAGE_SAMPLER];
    let texture_layout = SetLayout::new(&device, "texture", GRAPHICS_STAGES, &bindings)?;
    let textures = DescriptorSets::new(&texture_layout, "texture", contents)?;

    let sets = [&object_layout, &texture_layout];
    let layout = PipelineLayout::new(&device, "textured", &sets, size_of::<Constants>())?;
    let desc = shared::pipeline("examples/object.vert", "examples/textured.frag")?;
    // SAFETY: the shaders agree with each other, with the inputs and with the layout.
    let pipeline = unsafe { desc.build(&layout, "textured") }?;

    // SAFETY: each set fits the layout, and `run` waits until the GPU is done with all of this.
    commands::run(&device, |cmd| unsafe {
        canvas.begin(cmd);
        Constants::new(Vec3::new(0.0, 1.1, 3.0), SIZE).bind_with(cmd, &pipeline);
        shared::bind_set(cmd, &pipeline, 0, objects.raw(0));
        for (side, x) in [0, SIZE.width as i32 / 2].into_iter().enumerate() {
            // The scissor keeps each draw to its own half of the picture.
            let half =
                vk::Rect2D { offset: vk::Offset2D { x, y: 0 }, extent: SIZE.width(SIZE.width / 2) };
            device.raw.cmd_set_scissor(cmd.raw(), 0, &[half]);
            shared::bind_set(cmd, &pipeline, 1, textures.raw(side));
            floor.draw(cmd);
        }
        device.raw.cmd_end_rendering(cmd.raw());
    })?;

    // SAFETY: the pass has run.
    unsafe { canvas.save("texture.png") }?;
    ensure!(log.count() == 0, "the validation layer found mistakes");
    Ok(())
}
