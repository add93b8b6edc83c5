//! Opens input files, within the limit on their size.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};

use super::limits::MAX_FILE_BYTES;

/// Opens a regular file. A pipe or a device might never end, so it is refused.
pub fn open(path: &Path) -> Result<File> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(
        metadata.len() <= MAX_FILE_BYTES,
        "{} bytes is past the limit of 2 GiB a file",
        metadata.len()
    );
    Ok(File::open(path)?)
}

/// Reads the whole of a regular file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}
