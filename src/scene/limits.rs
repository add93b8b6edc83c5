//! The largest inputs we take. Each is checked before the memory is allocated.

use anyhow::{Result, ensure};

/// Triangles in a mesh, after subdivision.
pub const MAX_TRIANGLES: u64 = 32_000_000;
/// Bytes in one input file.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// Pixels along one side of a picture or texture.
pub const MAX_SIDE: u32 = 16_384;
/// Levels of nested glTF nodes.
pub const MAX_NODE_DEPTH: usize = 256;

/// Refuses a triangle count past [`MAX_TRIANGLES`].
pub fn check_triangles(count: u64) -> Result<()> {
    ensure!(
        count <= MAX_TRIANGLES,
        "{count} triangles is past the limit of 32 million triangles"
    );
    Ok(())
}
