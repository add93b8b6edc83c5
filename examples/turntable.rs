//! Step 9: all of it together. A textured, lit sphere turns in a window, and the title says how
//! long the GPU takes to draw it.
//!
//!     cargo run --example turntable

mod app;
mod shared;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use ash::vk;
use glam::{Mat4, Vec3};
use shadelab::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use shadelab::gpu::frames::{FRAMES_IN_FLIGHT, PerFrame};
use shadelab::gpu::pipeline::{GRAPHICS_STAGES, GraphicsPipelineDesc, PipelineLayout};
use shadelab::gpu::queries::GpuTimer;
use shadelab::gpu::surface::Surface;
use shadelab::gpu::swapchain::Swapchain;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, Device, Frames, Image, Pipeline, barrier, rendering, texture};
use shadelab::scene::Shape;
use shared::{BACKGROUND, Constants, Mesh, Object};
use winit::window::Window;

struct Renderer {
    /// It is dropped first, and waits for the GPU, so the other fields outlive its commands.
    frames: Frames,
    swapchain: Swapchain,
    pipeline: Arc<Pipeline>,
    mesh: Mesh,
    texture: DescriptorSets,
    /// The CPU writes these in every frame and reads those, so each frame in flight has its own.
    objects: PerFrame<DescriptorSets>,
    timers: Vec<GpuTimer>,
    depth: Option<Arc<Image>>,
    started: Instant,
    window: Arc<Window>,
}

fn object(seconds: f32) -> Object {
    let world_from_model = Mat4::from_rotation_x(0.5) * Mat4::from_rotation_y(0.3 * seconds);
    Object { world_from_model, albedo: Vec3::splat(0.85), repeats: 12.0 }
}

impl app::Draw for Renderer {
    fn new(window: Arc<Window>, log: &ValidationLog) -> Result<Self> {
        let surface = Surface::open(window.clone(), Some(log))?;
        let device = Device::open(&surface.instance, Some(&surface), None)?;
        let swapchain = Swapchain::new(&device, surface)?;

        let image = texture::upload(&device, "tile", &shared::tile(), true, true)?;
        let (filters, wrap) = ([vk::Filter::LINEAR; 2], [vk::SamplerAddressMode::REPEAT; 2]);
        let tile =
            Resource::Sampled(Arc::new(image), texture::sampler(&device, "tile", filters, wrap)?);
        let set_layout = |name, kind| SetLayout::new(&device, name, GRAPHICS_STAGES, &[kind]);
        let object_layout = set_layout("object", vk::DescriptorType::UNIFORM_BUFFER)?;
        let texture_layout = set_layout("texture", vk::DescriptorType::COMBINED_IMAGE_SAMPLER)?;

        let sets = [&object_layout, &texture_layout];
        let layout = PipelineLayout::new(&device, "textured", &sets, size_of::<Constants>())?;
        let desc = GraphicsPipelineDesc {
            colors: &[swapchain.format()?],
            ..shared::pipeline("examples/object.vert", "examples/textured.frag")?
        };
        Ok(Self {
            frames: Frames::new(&device)?,
            swapchain,
            // SAFETY: the shaders agree with each other, with the inputs and with the layout.
            pipeline: unsafe { desc.build(&layout, "textured") }?,
            mesh: Mesh::new(&device, Shape::Sphere, 8000)?,
            texture: DescriptorSets::new(&texture_layout, "texture", vec![vec![tile]])?,
            objects: PerFrame::default(),
            timers: GpuTimer::several(&device, "frame", FRAMES_IN_FLIGHT)?,
            depth: None,
            started: Instant::now(),
            window,
        })
    }

    fn draw(&mut self) -> Result<()> {
        self.window.request_redraw();
        let cmd = self.frames.begin()?;
        let (width, height) = self.window.inner_size().into();
        let Some(image) = self.swapchain.acquire(vk::Extent2D { width, height }, true)? else {
            return Ok(());
        };
        let device = cmd.device().clone();

        // `begin` waited for the frame before last, so that frame's timer has its result.
        let timer = self.timers.iter_mut().find(|it| it.is_free()).context("no timer is free")?;
        if let Some(ms) = timer.elapsed_ms() {
            self.window.set_title(&format!("shadelab: {ms:.2} ms"));
        }
        // The GPU may still be reading the last frame's uniforms, so we write another copy.
        let object = object(self.started.elapsed().as_secs_f32());
        let new_copy = || Ok(shared::object_sets(&device, &[object])?.1);
        self.objects.writable(new_copy)?.write_uniform(0, object)?;
        cmd.keep(self.objects.latest());
        // After a resize, the old depth buffer lives on until the frames that use it are done.
        let depth = match &self.depth {
            Some(depth) if depth.extent == image.extent => depth,
            _ => self.depth.insert(Arc::new(shared::depth_buffer(&device, image.extent)?)),
        };
        cmd.keep(depth);

        let transitions = [
            image.transition(Access::ACQUIRED, Access::COLOR_ATTACHMENT),
            depth
                .transition(Access::discard(&[Access::DEPTH_ATTACHMENT]), Access::DEPTH_ATTACHMENT),
        ];
        let colors = [rendering::cleared(&image, BACKGROUND)];
        // SAFETY: the sets fit, and the barriers take the image from acquired to presentable.
        unsafe {
            // These wait for the screen to let go of the image, so the timer starts after them.
            barrier::images(cmd, &transitions);
            timer.begin(cmd);
            rendering::begin(cmd, image.extent, &colors, Some(rendering::depth(depth)));
            Constants::new(Vec3::new(0.0, 0.0, 3.0), image.extent).bind_with(cmd, &self.pipeline);
            shared::bind_set(cmd, &self.pipeline, 0, self.objects.latest().raw(0));
            shared::bind_set(cmd, &self.pipeline, 1, self.texture.raw(0));
            self.mesh.draw(cmd);
            device.raw.cmd_end_rendering(cmd.raw());
            timer.end(cmd);
            barrier::images(cmd, &[image.transition(Access::COLOR_ATTACHMENT, Access::PRESENT)]);
            self.swapchain.submit_and_present(cmd)
        }
    }
}

fn main() -> Result<()> {
    app::run::<Renderer>()
}
