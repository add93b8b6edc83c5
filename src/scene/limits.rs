//! The largest inputs we take. Each is checked before the memory is allocated.

use anyhow::{Result, ensure};

/// Triangles in a mesh, after subdivision.
pub const MAX_TRIANGLES: u64 = 32_000_000;
/// Vertices in a mesh file: as many as its triangles could use.
pub const MAX_VERTICES: u64 = 3 * MAX_TRIANGLES;
/// Bytes in one input file.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// Bytes in all the buffer files of one mesh, and again in all its images.
pub const MAX_TOTAL_BYTES: u64 = 4 << 30;
/// Pixels in all the textures of one mesh: two of the largest size, or 32 of 4096². A pixel takes
/// 3 bytes on the host and, with its mipmaps, 5⅓ on the device, so these take 4.5 GB.
pub const MAX_TEXTURE_PIXELS: u64 = 1 << 29;
/// Pixels along one side of a picture or texture.
pub const MAX_SIDE: u32 = 16_384;
/// Copies of the mesh drawn over one another.
pub const MAX_LAYERS: u32 = 1000;
/// Set-ups in one experiment.
pub const MAX_SETUPS: usize = 256;
/// Bytes that all the pictures of one command may need, on the device and the host together.
pub const MAX_PICTURE_BYTES: u64 = 6 << 30;
/// Levels of nested glTF or FBX nodes.
pub const MAX_NODE_DEPTH: usize = 256;

/// Refuses a triangle count past [`MAX_TRIANGLES`].
pub fn check_triangles(count: u64) -> Result<()> {
    ensure!(count <= MAX_TRIANGLES, "{count} triangles is past the limit of 32 million triangles");
    Ok(())
}

/// Refuses a vertex count past [`MAX_VERTICES`].
#[inline]
pub fn check_vertices(count: u64) -> Result<()> {
    ensure!(count <= MAX_VERTICES, "{count} vertices is past the limit of 96 million vertices");
    Ok(())
}

/// Refuses a mesh whose `files`, such as "buffers", pass [`MAX_TOTAL_BYTES`] together.
pub fn check_total_bytes(files: &str, bytes: u64) -> Result<()> {
    ensure!(
        bytes <= MAX_TOTAL_BYTES,
        "its {files} hold {bytes} bytes, which is past the limit of 4 GiB for all of them"
    );
    Ok(())
}

/// Refuses a mesh whose `count` textures pass [`MAX_TEXTURE_PIXELS`] together.
pub fn check_texture_pixels(count: usize, pixels: u64) -> Result<()> {
    ensure!(
        pixels <= MAX_TEXTURE_PIXELS,
        "its {count} textures hold {} million pixels, which is past the limit of 536 million \
         (32 textures of 4096x4096): scale them down",
        pixels.div_ceil(1_000_000)
    );
    Ok(())
}

/// Refuses a mesh that would pass [`MAX_TRIANGLES`] once subdivided so many `times`.
pub fn check_subdivided(count: u64, times: u32) -> Result<()> {
    check_triangles(count)?;
    let subdivided = count.saturating_mul(4_u64.saturating_pow(times));
    ensure!(
        subdivided <= MAX_TRIANGLES,
        "--subdivide {times} would pass the limit of 32 million triangles: choose a lower number"
    );
    Ok(())
}

/// Refuses an experiment whose meshes together have more triangles than two of the largest.
pub fn check_all_triangles(count: u64) -> Result<()> {
    ensure!(
        count <= 2 * MAX_TRIANGLES,
        "the set-ups have {count} triangles together, past the limit of 64 million: compare fewer at a time"
    );
    Ok(())
}

/// Refuses work whose pictures would need more than [`MAX_PICTURE_BYTES`].
pub fn check_picture_bytes(bytes: u64) -> Result<()> {
    ensure!(
        bytes <= MAX_PICTURE_BYTES,
        "the pictures would need {:.1} GiB of memory, past the limit of 6 GiB: choose a smaller --size",
        bytes as f64 / f64::from(1 << 30)
    );
    Ok(())
}
