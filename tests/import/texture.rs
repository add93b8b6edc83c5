//! Texture files.

use image::{DynamicImage, GrayImage, ImageFormat, Luma};
use shadelab::scene::texture::Texture;

use crate::support::*;

#[test]
fn alpha_is_kept_only_where_it_matters_and_every_colour_stays_in_its_place() {
    let mut rng = fastrand::Rng::with_seed(11);
    let image = image::RgbaImage::from_fn(7, 5, |_, _| image::Rgba(rng.u32(..).to_le_bytes()));
    let image = DynamicImage::from(image);
    let texture = Texture::decode(&encode(image.clone(), ImageFormat::Png)).unwrap();
    assert_eq!(*texture.image, image);
    let opaque = DynamicImage::from(image.to_rgb8());
    let texture = Texture::decode(&encode(opaque.to_rgba8().into(), ImageFormat::Png)).unwrap();
    assert_eq!(*texture.image, opaque);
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
        assert_eq!(texture.image.as_rgb8(), Some(&grey.to_rgb8()));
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

/// One noisy picture as PNG, and as each kind of JPEG.
fn encodings() -> Vec<(&'static str, Vec<u8>)> {
    let mut rng = fastrand::Rng::with_seed(5);
    let image = image::RgbImage::from_fn(40, 24, |_, _| image::Rgb([(); 3].map(|()| rng.u8(..))));
    let jpeg = |progressive, restart_interval| {
        let mut bytes = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 80);
        encoder.set_progressive(progressive);
        encoder.set_restart_interval(restart_interval);
        encoder.encode(&image, 40, 24, jpeg_encoder::ColorType::Rgb).unwrap();
        bytes
    };
    vec![
        ("baseline", jpeg(false, 0)),
        ("restarts", jpeg(false, 2)),
        ("progressive", jpeg(true, 0)),
        ("png", encode(image.into(), ImageFormat::Png)),
    ]
}

#[test]
fn an_image_that_is_cut_or_ends_in_zeros_is_refused_unless_its_pixels_are_whole() {
    for (kind, bytes) in encodings() {
        let whole = Texture::decode(&bytes).unwrap();
        for length in 8..bytes.len() {
            let mut zero_filled = bytes.clone();
            zero_filled[length..].fill(0);
            for damaged in [&bytes[..length], &zero_filled] {
                match Texture::decode(damaged) {
                    Ok(texture) => assert!(texture == whole, "{kind}: {length} of {}", bytes.len()),
                    Err(error) => assert!(error.to_string().contains("cut short"), "{error}"),
                }
            }
        }
    }
}

#[test]
fn images_load_as_they_are_shipped() {
    for (kind, bytes) in encodings() {
        let whole = Texture::decode(&bytes).unwrap();
        let mut forms = vec![
            [&bytes[..], &[0; 100]].concat(),
            [&bytes[..], b"\r\n"].concat(),
            // Phones append a second picture or a video.
            [&bytes[..], &bytes[..300]].concat(),
        ];
        if kind != "progressive" {
            forms.push(bytes[..bytes.len() - 2].to_vec());
        }
        if kind != "png" {
            let tables = bytes.windows(2).position(|marker| marker == [0xff, 0xdb]).unwrap();
            forms.push([&bytes[..tables], b"stray bytes", &bytes[tables..]].concat());
        }
        for (number, form) in forms.iter().enumerate() {
            assert!(Texture::decode(form).unwrap() == whole, "{kind}, form {number}");
        }
    }
}
