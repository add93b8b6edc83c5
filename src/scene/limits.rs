//! The largest inputs we take. Each is checked before the memory is allocated.

use anyhow::{Result, ensure};

/// Triangles in a mesh, after subdivision.
pub const MAX_TRIANGLES: u64 = 32_000_000;
/// Bytes in one input file.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// Pixels along one side of a picture or texture.
pub const MAX_SIDE: u32 = 16_384;
/// Copies of the mesh drawn over one another.
pub const MAX_LAYERS: u32 = 1000;
/// Levels of nested glTF nodes.
pub const MAX_NODE_DEPTH: usize = 256;

/// Refuses a triangle count past [`MAX_TRIANGLES`].
pub fn check_triangles(count: u64) -> Result<()> {
    ensure!(count <= MAX_TRIANGLES, "{count} triangles is past the limit of 32 million triangles");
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
