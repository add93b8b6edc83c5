//! Texture files.

use image::{DynamicImage, GrayImage, ImageFormat, Luma};
use shadelab::scene::texture::Texture;

use crate::support::*;

#[test]
fn alpha_is_dropped_and_every_colour_stays_in_its_place() {
    let mut rng = fastrand::Rng::with_seed(11);
    let image = image::RgbaImage::from_fn(7, 5, |_, _| image::Rgba(rng.u32(..).to_le_bytes()));
    let image = DynamicImage::from(image);
    let texture = Texture::decode(&encode(image.clone(), ImageFormat::Png)).unwrap();
    assert_eq!(*texture.image, image.to_rgb8());
}

#[test]
fn every_colour_type_loads_whatever_the_extension() {
    let grey = DynamicImage::from(GrayImage::from_pixel(3, 2, Luma([128])));
    let folder = Folder::new();
    for (image, format) in [
        (grey.clone(), ImageFormat::Png),
        (grey.to_luma_alpha16().into(), ImageFormat::Png),
        (grey.to_rgb16().into(), ImageFormat::Png),
        (grey.to_rgb8().into(), ImageFormat::Png),
        (grey.clone(), ImageFormat::Jpeg),
        (grey.to_rgb8().into(), ImageFormat::Jpeg),
    ] {
        let texture = Texture::load(&folder.write("a.tga", encode(image, format))).unwrap();
        assert_eq!(*texture.image, grey.to_rgb8());
    }
}

#[test]
fn faults_are_named() {
    let strip = |width| encode(GrayImage::new(width, 1).into(), ImageFormat::Png);
    assert_eq!(Texture::decode(&strip(16_384)).unwrap().image.width(), 16_384);
    let folder = Folder::new();
    for (bytes, cause) in
        [(strip(16_385), "limit of 16,384"), (b"GIF89a".to_vec(), "not a PNG or JPEG")]
    {
        let message = format!("{:#}", Texture::load(&folder.write("a.png", bytes)).unwrap_err());
        assert!(message.contains("a.png") && message.contains(cause), "{message}");
    }
    assert!(Texture::decode(&small_png()[..45]).is_err());
}
