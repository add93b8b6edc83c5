//! Reads environments: panoramas in Radiance's HDR format.

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use image::ImageDecoder;
use image::codecs::hdr::HdrDecoder;

use crate::scene::environment::Environment;
use crate::scene::limits::MAX_SIDE;
use crate::scene::{EnvironmentSource, file};

const DAMAGED: &str = "it is cut short or corrupt";
/// Brighter light would overflow the sums, and is white long before that.
const BRIGHTEST: f32 = 1e12;

pub fn load(source: &EnvironmentSource) -> Result<Option<Environment>> {
    match source {
        EnvironmentSource::None => Ok(None),
        EnvironmentSource::Studio => Ok(Some(Environment::studio())),
        EnvironmentSource::File(path) => (file::read(path).and_then(|bytes| decode(&bytes)))
            .map(|(pixels, width)| Some(Environment::from_panorama(&pixels, width)))
            .with_context(|| format!("cannot read the environment {}", path.display())),
    }
}

/// The pixels, and the width of their rows.
pub fn decode(bytes: &[u8]) -> Result<(Vec<Vec3>, usize)> {
    ensure!(bytes.starts_with(b"#?"), "it is not a Radiance .hdr image");
    // The strict decoder refuses the signature `#?RGBE`, which many programs write.
    let decoder = HdrDecoder::new_nonstrict(bytes).context(DAMAGED)?;
    let (width, height) = decoder.dimensions();
    let count = u64::from(width) * u64::from(height);
    ensure!(count > 0, "it has no pixels");
    ensure!(
        width <= MAX_SIDE && height <= MAX_SIDE / 2,
        "{width}x{height} is past the limit of 16,384x8,192 pixels"
    );
    // A run of 127 equal pixels takes 8 bytes.
    let length = bytes.len() as u64;
    ensure!(
        count <= 16 * length,
        "it is cut short: {length} bytes cannot hold {width}x{height} pixels"
    );
    let mut pixels = vec![Vec3::ZERO; count as usize];
    decoder.read_image(bytemuck::cast_slice_mut(&mut pixels)).context(DAMAGED)?;
    pixels.iter_mut().for_each(|pixel| *pixel = pixel.min(Vec3::splat(BRIGHTEST)));
    Ok((pixels, width as usize))
}

#[cfg(test)]
mod tests {
    use image::Rgb;
    use image::codecs::hdr::HdrEncoder;

    use super::*;

    #[test]
    fn a_damaged_file_is_an_error_or_a_finite_picture() {
        let (mut rng, mut file) = (fastrand::Rng::with_seed(12), Vec::new());
        let pixels: Vec<_> = (0..16 * 8).map(|index| Rgb([(index / 5) as f32, 0.5, 2.0])).collect();
        HdrEncoder::new(&mut file).encode(&pixels, 16, 8).unwrap();
        assert_eq!(decode(&file).unwrap().0[7], Vec3::new(1.0, 0.5, 2.0));
        assert!((0..file.len()).all(|length| decode(&file[..length]).is_err()));
        for _ in 0..3000 {
            let mut damaged = file.clone();
            (0..3).for_each(|_| damaged[rng.usize(..file.len())] = rng.u8(..));
            assert!(decode(&damaged).iter().flat_map(|it| &it.0).all(|pixel| pixel.is_finite()));
        }
    }
}
