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
        (grey.clone(), ImageFormat::Tga),
        (grey.to_rgba8().into(), ImageFormat::Tga),
        (grey.to_rgb8().into(), ImageFormat::Bmp),
        (grey.to_rgb8().into(), ImageFormat::WebP),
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
        [(strip(16_385), "limit of 16,384"), (b"GIF89a".to_vec(), "not a PNG, JPEG")]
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

#[test]
fn exif_orientation_turns_a_photo_upright() {
    // A TIFF header, then one entry: the orientation is 6, a quarter turn clockwise.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let stored = GrayImage::from_fn(16, 8, |x, _| Luma([if x < 8 { 255 } else { 0 }]));
    let (mut jpeg, mut png) = (Vec::new(), Vec::new());
    let mut encoder = jpeg_encoder::Encoder::new(&mut jpeg, 100);
    encoder.add_app_segment(1, &[b"Exif\0\0", &exif[..]].concat()).unwrap();
    encoder.encode(&stored, 16, 8, jpeg_encoder::ColorType::Luma).unwrap();
    let mut encoder = image::codecs::png::PngEncoder::new(&mut png);
    image::ImageEncoder::set_exif_metadata(&mut encoder, exif.to_vec()).unwrap();
    stored.write_with_encoder(encoder).unwrap();
    for bytes in [jpeg, png] {
        let upright = Texture::decode(&bytes).unwrap().image.to_luma8();
        assert_eq!(upright, GrayImage::from_fn(8, 16, |_, y| Luma([if y < 8 { 255 } else { 0 }])));
    }
}

/// A DDS file of 6×2 pixels. `format` is the header's flags, code, bits a pixel and four masks.
fn dds(format: [u32; 7], rest: &[u8]) -> Vec<u8> {
    let mut header = [0_u32; 31];
    header[..4].copy_from_slice(&[124, 0x1007, 2, 6]);
    header[18] = 32;
    header[19..26].copy_from_slice(&format);
    [b"DDS ", bytemuck::cast_slice(&header), rest].concat()
}

/// A KTX2 file of 6×2 pixels, with a Vulkan format or else a colour model that tells it.
fn ktx2(format: u32, model: u32, supercompression: u32, data: &[u8], unpacked: usize) -> Vec<u8> {
    let header = [format, 1, 6, 2, 0, 0, 1, 1, supercompression, 104, 44, 0, 0, 0, 0, 0, 0];
    let level = [148, 0, data.len() as u32, 0, unpacked as u32, 0];
    let descriptor =
        [44, 0, 40 << 16 | 2, model | 0x2_0100, 0x303, 16, 0, 127 << 16, 0, 0, u32::MAX];
    let words = [&header[..], &level, &descriptor].concat();
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words), data].concat()
}

/// The same picture, red in its first 4 columns and then blue, in the formats that GPUs read.
fn gpu_encodings() -> Vec<(&'static str, Vec<u8>)> {
    let code = |name: &[u8; 4]| [4, u32::from_le_bytes(*name), 0, 0, 0, 0, 0];
    let row = |red: &[u8], blue: &[u8]| [red.repeat(4), blue.repeat(2)].concat().repeat(2);
    let bc1 = [0xf800_u64, 0x001f].map(u64::to_le_bytes);
    let bc3 = bc1.map(|colors| [0xffff_u64.to_le_bytes(), colors].concat()).concat();
    let dx10 = [71_u32, 3, 0, 1, 0].map(u32::to_le_bytes).concat();
    // UASTC's mode 8 is a block of one colour.
    let uastc =
        [0xff00_00ff_u128, 0xffff_0000].map(|rgba| (rgba << 5 | 0x17).to_le_bytes()).concat();
    // A Zstandard frame with one block that is stored as it is.
    let zstd = |data: &[u8]| {
        let block = (data.len() as u32) << 3 | 1;
        [b"\x28\xb5\x2f\xfd\x20", &[data.len() as u8][..], &block.to_le_bytes()[..3], data].concat()
    };
    let rgb = row(&[255, 0, 0], &[0, 0, 255]);
    vec![
        ("DXT1", dds(code(b"DXT1"), &bc1.concat())),
        ("DXT5", dds(code(b"DXT5"), &bc3)),
        ("DX10", dds(code(b"DX10"), &[dx10, bc1.concat()].concat())),
        ("565", dds([0x40, 0, 16, 0xf800, 0x7e0, 0x1f, 0], &row(&[0, 0xf8], &[0x1f, 0]))),
        ("KTX2 RGB", ktx2(29, 1, 0, &rgb, 36)),
        ("KTX2 BC1, Zstandard", ktx2(131, 128, 2, &zstd(&bc1.concat()), 16)),
        ("UASTC", ktx2(0, 166, 0, &uastc, 32)),
        ("UASTC, Zstandard", ktx2(0, 166, 2, &zstd(&uastc), 32)),
    ]
}

#[test]
fn dds_and_ktx2_hold_the_same_picture() {
    let expected = image::RgbImage::from_fn(6, 2, |x, _| {
        image::Rgb(if x < 4 { [255, 0, 0] } else { [0, 0, 255] })
    });
    for (kind, bytes) in gpu_encodings() {
        assert_eq!(Texture::decode(&bytes).expect(kind).image.as_rgb8(), Some(&expected), "{kind}");
    }
    let error = Texture::decode(&ktx2(0, 166, 2, &[0; 32], u32::MAX as usize)).unwrap_err();
    assert!(error.to_string().contains("corrupt"));
}

#[test]
fn damaged_images_of_the_other_formats_decode_or_are_refused() {
    let mut rng = fastrand::Rng::with_seed(6);
    let image = image::RgbImage::from_fn(6, 2, |_, _| image::Rgb([(); 3].map(|()| rng.u8(..))));
    let plain = [ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::WebP]
        .map(|format| (format.extensions_str()[0], encode(image.clone().into(), format)));
    for (kind, bytes) in gpu_encodings().into_iter().chain(plain) {
        let whole = Texture::decode(&bytes).unwrap();
        for length in 0..bytes.len() {
            let cut = Texture::decode(&bytes[..length]);
            assert!(cut.ok().is_none_or(|cut| cut == whole), "{kind} cut to {length}");
        }
        let mut refused = 0;
        for _ in 0..200 {
            let mut mutated = bytes.clone();
            mutated[rng.usize(..bytes.len())] ^= 1 << rng.u8(..8);
            refused += usize::from(Texture::decode(&mutated).is_err());
        }
        assert!(refused > 0, "{kind}");
    }
}
