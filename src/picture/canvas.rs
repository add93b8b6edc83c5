//! The image that a picture is put together on: the window's, or one that becomes a PNG.

use std::ops::Range;
use std::sync::Arc;

use ::image::RgbImage;
use anyhow::Result;
use ash::vk::{self, ImageLayout, ImageUsageFlags as Usage};
use glam::{UVec2, uvec2};

use super::overlay::Overlay;
use super::{Drawing, Layout, Picture, Studio, labels, theme};
use crate::gpu::frames::Frame;
use crate::gpu::image::{self, Channels, ImageRef};
use crate::gpu::{Access, Device, Frames, Image, barrier, commands};
use crate::render::{Assets, Pipelines};
use crate::scene::{Color, ColorSpace, Scene};

/// Records filling a canvas that was last used as `from`, and leaves it ready for the cells.
pub fn clear(device: &Device, cmd: vk::CommandBuffer, canvas: &ImageRef, from: Access) {
    let [red, green, blue, _] = theme::PAPER.to_array();
    let space = if image::is_srgb(canvas.format) { ColorSpace::Linear } else { ColorSpace::Gamma };
    let paper = vk::ClearColorValue {
        float32: Color::Srgb([red, green, blue]).in_space(space).extend(1.0).into(),
    };
    barrier::image(device, cmd, canvas, from, Access::COPY_DESTINATION);
    let (layout, range) = (ImageLayout::TRANSFER_DST_OPTIMAL, image::whole(canvas.format));
    // SAFETY: `cmd` is recording, and the canvas is in this layout.
    unsafe { device.raw.cmd_clear_color_image(cmd, canvas.raw, layout, &paper, &[range]) };
    barrier::memory(device, cmd, Access::COPY_DESTINATION, Access::COPY_DESTINATION);
}

/// Records copying `area` of a cell whose top left goes at `corner`, as far as it fits. A copy
/// converts nothing, so the canvas gets the very bytes that the pass wrote.
pub(super) fn copy(
    device: &Device,
    cmd: vk::CommandBuffer,
    cell: &ImageRef,
    area: Range<UVec2>,
    canvas: &ImageRef,
    corner: UVec2,
) {
    let room = uvec2(canvas.extent.width, canvas.extent.height).saturating_sub(corner);
    let size = area.end.min(room).saturating_sub(area.start);
    if size.min_element() == 0 {
        return;
    }
    let offset = |at: UVec2| vk::Offset3D { x: at.x as i32, y: at.y as i32, z: 0 };
    let region = vk::ImageCopy::default()
        .src_subresource(image::level(0))
        .src_offset(offset(area.start))
        .dst_subresource(image::level(0))
        .dst_offset(offset(corner + area.start))
        .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 });
    let (from, to) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
    // SAFETY: the region lies within both images, which are in these layouts.
    unsafe { device.raw.cmd_copy_image(cmd, cell.raw, from, canvas.raw, to, &[region]) };
}

/// Draws with no window: `record` copies cells onto the canvas, and `drawing` goes on top.
pub fn offscreen(
    device: &Arc<Device>,
    size: UVec2,
    drawing: Drawing,
    record: impl FnOnce(Frame, &ImageRef),
) -> Result<RgbImage> {
    let format = Channels::Rgba.unorm();
    let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let extent = vk::Extent2D { width: size.x, height: size.y };
    let canvas = Image::new(device, "whole picture", &image::describe(format, extent, usage))?;
    let mut overlay = Overlay::new(device, format)?;

    let mut frames = Frames::new(device)?;
    let frame = frames.begin()?;
    clear(device, frame.cmd, &canvas, Access::NOTHING);
    record(frame, &canvas);
    overlay.update_atlas(&mut frames, frame, drawing.atlas)?;
    overlay.record(frame, &canvas, &drawing.triangles, drawing.scale)?;
    frames.submit(frame, None)?;
    frames.finish()?;
    canvas.download(Access::COLOR_ATTACHMENT)
}

/// Where the cells of [`render`] go. A grid fits 1280×720 unless the scene has a size.
pub fn layout_of(scene: &Scene) -> Layout {
    let layout = Layout::new(scene, 1.0);
    if layout.is_bare() || scene.size.is_some() {
        return layout;
    }
    Layout { cell: layout.fitted(UVec2::ZERO, uvec2(1280, 720)).cell, ..layout }
}

/// The picture of `scene`: bare for one cell, and otherwise a labelled grid.
pub fn render(pipelines: &Arc<Pipelines>, assets: &Arc<Assets>, scene: &Scene) -> Result<RgbImage> {
    let (device, layout) = (pipelines.device(), layout_of(scene));
    layout.check()?;
    let scene = &Scene { size: Some(layout.cell), ..scene.clone() };
    let mut picture = Picture::new(&mut Studio::new(pipelines, Channels::Rgba), assets, scene)?;
    if layout.is_bare() {
        commands::run(device, |cmd| picture.record(Frame { cmd, slot: 0 }, scene))?;
        return picture.cells[0].image().download(Access::COPY_SOURCE);
    }
    let labels =
        Drawing::paint(layout.size(), |painter| labels::paint(painter, &picture, &layout, &[]));
    offscreen(device, layout.size(), labels, |frame, canvas| {
        picture.record(frame, scene);
        picture.copy_to(frame.cmd, canvas, &layout);
    })
}
