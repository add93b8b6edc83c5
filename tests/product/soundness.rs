//! What safe code can do to objects that the GPU is using is harmless, or refused.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use ash::vk;
use glam::{Vec3, uvec2};
use image::RgbImage;
use shadelab::gpu::descriptor::{DescriptorSets, Resource, SetLayout};
use shadelab::gpu::format::Channels;
use shadelab::gpu::image::ImageDesc;
use shadelab::gpu::queries::GpuTimer;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Buffer, CommandBuffer, Device, Frames, Image, memory};
use shadelab::render::geometry::Geometry;
use shadelab::render::{Assets, Pass, Pipelines, Target, TargetDesc};
use shadelab::scene::{LightingModel, LightingStage, Settings, Setup, Shape};

/// Runs `test`, and demands that validation is silent until the device is gone.
fn validated(test: impl FnOnce(&Arc<Device>)) {
    let log = ValidationLog::default();
    test(&Device::headless(Some(&log)).unwrap());
    assert_eq!(log.count(), 0);
}

fn setup() -> Setup {
    let (model, size) = (LightingModel::named("toon").unwrap(), Some(uvec2(64, 48)));
    Setup {
        settings: Settings { model, size, stage: LightingStage::Deferred, ..Default::default() },
        ..Default::default()
    }
}

/// A pass that alone owns its pipelines, mesh, textures and target.
fn pass(device: &Arc<Device>) -> Pass {
    let setup = setup();
    let assets = Assets::upload(device, shadelab::import::content(&setup, &[]).unwrap()).unwrap();
    let target = Target::new(device, TargetDesc::new(&setup.settings, Channels::Rgba)).unwrap();
    Pass::new(&Pipelines::new(device).unwrap(), &assets, &target, &setup).unwrap()
}

fn panics(misuse: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(misuse)).is_err()
}

#[test]
fn a_bound_pipeline_outlives_its_owner() {
    validated(|device| {
        let mut cmd = CommandBuffer::new(device, "test").unwrap();
        pass(device).record(&cmd);
        cmd.submit().unwrap();
        assert!(memory::bytes_in_use(device) > 0);
        drop(cmd);
        assert_eq!(memory::bytes_in_use(device), 0);
    });
}

#[test]
fn a_descriptor_keeps_what_it_points_at() {
    validated(|device| {
        let types = [vk::DescriptorType::UNIFORM_BUFFER];
        let layout = SetLayout::new(device, "test", vk::ShaderStageFlags::VERTEX, &types).unwrap();
        let block = Resource::uniforms(device, "test", &[1.0_f32]).unwrap();
        let mut set = DescriptorSets::new(&layout, "test", vec![block.clone()]).unwrap();
        assert!(set.write_uniform(0, 2.0_f32).is_err(), "the buffer is shared");
        drop(block);
        set.write_uniform(0, 2.0_f32).unwrap();
        assert!(memory::bytes_in_use(device) > 0);
        drop(set);
        assert_eq!(memory::bytes_in_use(device), 0);

        let buffer = |usage| Arc::new(Buffer::mapped(device, "test", usage, &[0_u32; 4]).unwrap());
        let uniform = buffer(vk::BufferUsageFlags::UNIFORM_BUFFER);
        for misfit in [
            vec![],
            vec![Resource::Storage(uniform.clone())],
            vec![Resource::Uniform(uniform, 0..32)],
            vec![Resource::Uniform(buffer(vk::BufferUsageFlags::INDEX_BUFFER), 0..16)],
        ] {
            assert!(DescriptorSets::new(&layout, "test", vec![misfit]).is_err());
        }
    });
}

#[test]
fn uniforms_that_the_gpu_may_read_are_not_overwritten() {
    validated(|device| {
        let mut pass = pass(device);
        let before = pass.snapshot().unwrap();
        let far = setup().changed(|it| it.world.scale = Vec3::splat(0.3));
        let mut cmd = CommandBuffer::new(device, "test").unwrap();
        pass.record(&cmd);
        pass.update_uniforms(&far).unwrap();
        assert_ne!(pass.snapshot().unwrap(), before);

        // What was recorded before the update still draws the old view.
        cmd.submit().unwrap();
        assert_eq!(download(&pass), before);
    });
}

fn download(pass: &Pass) -> RgbImage {
    // SAFETY: the pass was submitted last, and leaves its picture this way.
    unsafe { pass.target().color().download(shadelab::gpu::Access::COLOR_ATTACHMENT) }.unwrap()
}

#[test]
fn frames_in_flight_reuse_their_uniforms() {
    validated(|device| {
        let (mut pass, mut frames) = (pass(device), Frames::new(device).unwrap());
        let mut bytes = Vec::new();
        for _ in 0..6 {
            let cmd = frames.begin().unwrap();
            pass.update_uniforms(&setup()).unwrap();
            pass.record(cmd);
            cmd.submit().unwrap();
            bytes.push(memory::bytes_in_use(device));
        }
        assert!(bytes[0] < bytes[1] && bytes[1] == bytes[5], "{bytes:?}");
    });
}

#[test]
fn a_pending_command_buffer_is_waited_for() {
    validated(|device| {
        let (pass, mut cmd) = (pass(device), CommandBuffer::new(device, "test").unwrap());
        for _ in 0..3 {
            cmd.reset().unwrap();
            pass.record(&cmd);
            cmd.submit().unwrap();
            cmd.submit().unwrap();
        }
        assert!(panics(|| pass.record(&cmd)), "it is no longer recording");
    });
}

#[test]
fn a_timer_is_read_only_once_its_commands_have_finished() {
    validated(|device| {
        let (pass, mut timer) =
            (pass(device), GpuTimer::several(device, "test", 1).unwrap().remove(0));
        let [mut cmd, other] =
            ["test", "other"].map(|name| CommandBuffer::new(device, name).unwrap());
        assert!(panics(|| timer.end(&cmd)) && panics(|| cmd.end_label()));
        timer.begin(&cmd);
        assert!(panics(|| timer.begin(&other)) && panics(|| timer.end(&other)));
        pass.record(&cmd);
        timer.end(&cmd);
        assert_eq!(timer.elapsed_ms(), None);
        cmd.submit().unwrap();
        assert_eq!(timer.elapsed_ms(), None);
        cmd.wait().unwrap();
        assert!(timer.elapsed_ms().unwrap() > 0.0);
    });
}

#[test]
fn what_the_driver_would_not_check_is_refused() {
    validated(|device| {
        let mut mesh = Shape::Sphere.mesh(100);
        mesh.indices[0] = mesh.positions.len() as u32;
        assert!(Geometry::upload(device, &mesh).is_err());
        assert!(
            Buffer::mapped::<u8>(device, "test", vk::BufferUsageFlags::INDEX_BUFFER, &[]).is_err()
        );
        let extent = vk::Extent2D { width: 4, height: 4 };
        let good = ImageDesc::new(Channels::Rgba.unorm(), extent, vk::ImageUsageFlags::SAMPLED);
        assert!(Image::new(device, "test", good).is_ok());
        for bad in [
            ImageDesc { extent: extent.width(0), ..good },
            ImageDesc { format: vk::Format::UNDEFINED, ..good },
            ImageDesc { usage: vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT, ..good },
            ImageDesc { samples: vk::SampleCountFlags::from_raw(3), ..good },
        ] {
            assert!(Image::new(device, "test", bad).is_err(), "{bad:?}");
        }
        validated(|other| {
            let (pass, cmd) = (pass(device), CommandBuffer::new(other, "test").unwrap());
            assert!(panics(|| pass.record(&cmd)));
        });
    });
}
