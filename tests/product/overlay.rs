//! The painter keeps each of egui's textures apart, and frees it when told.

use ash::vk::{self, ImageUsageFlags as Usage};
use egui::{Color32, ColorImage, Rect, TextureId, TextureOptions, pos2, vec2};
use shadelab::gpu::image::ImageDesc;
use shadelab::gpu::validation::ValidationLog;
use shadelab::gpu::{Access, CommandBuffer, Device, Image, memory};
use shadelab::picture::overlay::Overlay;
use shadelab::picture::{Drawing, canvas};

#[test]
fn textures_are_set_patched_sampled_and_freed() {
    let log = ValidationLog::default();
    let device = Device::headless(Some(&log)).unwrap();
    let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let extent = vk::Extent2D { width: 40, height: 30 };
    let desc = ImageDesc::new(vk::Format::R8G8B8A8_UNORM, extent, usage);
    let target = Image::new(&device, "canvas", desc).unwrap();
    let mut overlay = Overlay::new(&device, desc.format).unwrap();
    let context = egui::Context::default();
    // Each texture gets a row 10 pixels high, which spans it twice.
    let mut draw = |textures: &[TextureId]| {
        let mut output = context.run_ui(Default::default(), |ui| {
            for (row, &id) in textures.iter().enumerate() {
                let rect = Rect::from_min_size(pos2(0.0, 10.0 * row as f32), vec2(40.0, 10.0));
                let twice = Rect::from_min_max(pos2(0.0, 0.0), pos2(2.0, 1.0));
                ui.painter().image(id, rect, twice, Color32::WHITE);
            }
        });
        let mut cmd = CommandBuffer::new(&device, "test").unwrap();
        // SAFETY: the canvas is discarded, and outlives `cmd`, which is submitted.
        unsafe {
            canvas::compose(&cmd, &target, Access::discard(&[Access::COPY_SOURCE]), None);
            overlay.record(&cmd, &target, Drawing::take(&context, &mut output)).unwrap();
            cmd.submit().unwrap();
            target.download(Access::COLOR_ATTACHMENT).unwrap()
        }
    };
    let (red, green, blue) = ([255, 0, 0], [0, 255, 0], [0, 0, 255]);
    let load = |options| {
        let pixels = ColorImage::from_rgb([2, 1], &[red, blue].concat());
        context.load_texture("test", pixels, options)
    };
    let mut textures =
        [TextureOptions::NEAREST, TextureOptions::NEAREST_REPEAT, TextureOptions::LINEAR].map(load);
    let ids = textures.each_ref().map(|texture| texture.id());

    let picture = draw(&ids);
    assert_eq!([5, 9, 15, 25].map(|x| picture[(x, 5)].0), [red, red, blue, blue]);
    assert_eq!([5, 9, 15, 25].map(|x| picture[(x, 15)].0), [red, red, blue, red]);
    assert!((100..160).contains(&picture[(9, 25)][2]), "a blend of red and blue");

    textures[0].set_partial([1, 0], ColorImage::from_rgb([1, 1], &green), TextureOptions::NEAREST);
    let picture = draw(&ids);
    assert_eq!([(5, 5), (15, 5), (15, 15)].map(|at| picture[at].0), [red, green, blue]);

    // The frame that frees a texture may still draw with it.
    let bytes = memory::bytes_in_use(&device);
    drop(textures);
    assert_eq!(draw(&ids), picture);
    assert!(memory::bytes_in_use(&device) < bytes);
    assert_eq!(log.count(), 0);
}
