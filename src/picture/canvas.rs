//! The image that a picture is put together on: the window's, or one that becomes a PNG.

use std::sync::Arc;

use ::image::RgbImage;
use anyhow::{Result, ensure};
use ash::vk::{self, ImageLayout, ImageUsageFlags as Usage};
use glam::{UVec2, uvec2};

use super::cells::Tile;
use super::overlay::Overlay;
use super::{Arrangement, Drawing, Layout, Picture, PicturePipelines, labels, theme};
use crate::gpu::format::{self, Channels};
use crate::gpu::image::{self, ImageDesc, ImageRef};
use crate::gpu::{Access, CommandBuffer, Device, Image, barrier};
use crate::lab::Lab;
use crate::options::usage;
use crate::scene::{Color, ColorSpace, Experiment, Mistake, Presentation, limits};

/// Records clearing a canvas that was last used as `from`, and copying the `cells` to their places.
/// A copy converts nothing, so the canvas gets the very bytes that the passes wrote. It ends as
/// [`Access::COPY_DESTINATION`].
///
/// # Safety
/// The canvas is 8-bit RGBA or BGRA, was made for `TRANSFER_DST`, and outlives the commands.
/// [`Picture::record`] has drawn the cells on this device, in `cmd` or in an earlier submission.
pub unsafe fn compose(
    cmd: &CommandBuffer,
    canvas: &ImageRef,
    from: Access,
    cells: Option<(&Picture, &Layout)>,
) {
    let [red, green, blue, _] = theme::PAPER.to_array();
    let space = if format::is_srgb(canvas.format) { ColorSpace::Linear } else { ColorSpace::Gamma };
    let paper = vk::ClearColorValue {
        float32: Color::Srgb([red, green, blue]).in_space(space).extend(1.0).into(),
    };
    let (device, raw, whole) = (&cmd.device().raw, cmd.raw(), image::whole(canvas.format));
    let (source, destination) =
        (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
    // SAFETY: the caller's promise. `cmd` keeps each tile, and each region lies within both images.
    unsafe {
        barrier::images(cmd, &[canvas.transition(from, Access::COPY_DESTINATION)]);
        device.cmd_clear_color_image(raw, canvas.raw, destination, &paper, &[whole]);
        barrier::memory(cmd, Access::COPY_DESTINATION, Access::COPY_DESTINATION);
        for tile in cells.iter().flat_map(|(picture, layout)| picture.tiles(layout)) {
            let Some(region) = region(&tile, canvas) else { continue };
            cmd.keep(tile.image);
            device.cmd_copy_image(raw, tile.image.raw, source, canvas.raw, destination, &[region]);
        }
    }
}

/// Describes copying as much of `tile` as fits on the canvas, if any does.
fn region(Tile { image, area, corner }: &Tile, canvas: &ImageRef) -> Option<vk::ImageCopy> {
    let size_of = |image: &ImageRef| uvec2(image.extent.width, image.extent.height);
    let room = size_of(canvas).saturating_sub(*corner).min(size_of(image));
    let size = area.end.min(room).saturating_sub(area.start);
    let offset = |at: UVec2| vk::Offset3D { x: at.x as i32, y: at.y as i32, z: 0 };
    (size.min_element() > 0).then(|| {
        vk::ImageCopy::default()
            .src_subresource(image::level(0))
            .src_offset(offset(area.start))
            .dst_subresource(image::level(0))
            .dst_offset(offset(corner + area.start))
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
    })
}

/// Draws with no window: the `cells`, if there are any, and `drawing` on top.
pub fn offscreen(
    device: &Arc<Device>,
    size: UVec2,
    drawing: Drawing,
    mut cells: Option<(&mut Picture, &Layout)>,
) -> Result<RgbImage> {
    let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let extent = vk::Extent2D { width: size.x, height: size.y };
    let desc = ImageDesc::new(Channels::Rgba.unorm(), extent, usage);
    let canvas = Arc::new(Image::new(device, "whole picture", desc)?);
    let mut overlay = Overlay::new(device, canvas.format)?;

    let mut cmd = CommandBuffer::new(device, "whole picture")?;
    cmd.keep(&canvas);
    if let Some((picture, _)) = &mut cells {
        picture.record(&cmd);
    }
    let cells = cells.map(|(picture, layout)| (&*picture, layout));
    // SAFETY: the canvas is new and kept, the cells were just drawn, and each step leaves the canvas
    // as the next one needs it.
    unsafe {
        compose(&cmd, &canvas, Access::NOTHING, cells);
        overlay.record(&cmd, &canvas, drawing)?;
        cmd.submit()?;
        canvas.download(Access::COLOR_ATTACHMENT)
    }
}

/// The cells of [`render`], and where they go. A grid fits 1280×720 unless a set-up has a size.
pub fn arrange(
    experiment: &Experiment,
    presentation: Presentation,
) -> Result<(Arrangement, Layout)> {
    place(Arrangement::new(experiment, presentation))
}

fn place(mut arrangement: Arrangement) -> Result<(Arrangement, Layout)> {
    let mut layout = Layout::new(&arrangement, 1.0);
    if !layout.is_bare() && arrangement.subjects().all(|it| it.setup.settings.size.is_none()) {
        layout.cell = layout.fitted(UVec2::ZERO, uvec2(1280, 720)).cell;
        for subject in arrangement.rows.iter_mut().flat_map(|row| &mut row.subjects) {
            subject.setup.settings.size = Some(layout.cell);
        }
    }
    layout.check()?;
    // The whole is read back, turned into RGB and encoded, and a grid is first put together.
    let per_pixel = if layout.is_bare() { 10 } else { 14 };
    let targets = arrangement.subjects().map(|it| Lab::target_desc(&it.setup.settings).bytes());
    limits::check_picture_bytes(
        targets.sum::<u64>() + per_pixel * layout.size().as_u64vec2().element_product(),
    )?;
    Ok((arrangement, layout))
}

/// The picture of `lab`'s experiment: bare for one cell, and otherwise a labelled grid.
pub fn render(lab: &Lab, presentation: Presentation) -> Result<RgbImage> {
    let mut arrangement = Arrangement::new(&lab.experiment, presentation);
    if let Some(mistake) = presentation.mistake {
        mark_unchanged_rows(lab, &mut arrangement, mistake)?;
    }
    let (device, (arrangement, layout)) = (lab.device(), place(arrangement)?);
    let mut picture =
        Picture::new(&PicturePipelines::new(&lab.pipelines, Channels::Rgba), lab, arrangement)?;
    if layout.is_bare() {
        let mut cmd = CommandBuffer::new(device, "one cell")?;
        picture.record(&cmd);
        cmd.submit()?;
        // SAFETY: `record` leaves the cell this way, and nobody else has it.
        return unsafe { picture.cells()[0].image().download(Access::COPY_SOURCE) };
    }
    let labels = Drawing::paint(layout.size(), |painter| {
        labels::paint(painter, picture.arrangement(), &layout, &[])
    });
    offscreen(device, layout.size(), labels, Some((&mut picture, &layout)))
}

/// Keeps two pictures that look alike from being called right and wrong.
fn mark_unchanged_rows(lab: &Lab, arrangement: &mut Arrangement, mistake: Mistake) -> Result<()> {
    for row in &mut arrangement.rows {
        let [right, wrong] = [0, 1].map(|column| lab.snapshot(&row.subjects[column].setup));
        if right?.iter().zip(wrong?.iter()).all(|(right, wrong)| right.abs_diff(*wrong) <= 1) {
            row.mark_unchanged(mistake);
        }
    }
    ensure!(
        arrangement.rows.iter().any(|row| row.subjects[1].note.is_none()),
        usage(format!(
            "this --mistake changes nothing in this picture. It needs {}",
            mistake.needs()
        ))
    );
    Ok(())
}
