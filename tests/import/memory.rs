//! What is shared is held once, and what is too large together is refused unread.

use std::fs::File;
use std::sync::Arc;

use base64::prelude::*;
use image::{GrayImage, ImageFormat};
use serde_json::{Value, json};
use shadelab::scene::limits::{MAX_FILE_BYTES, MAX_SIDE, check_texture_pixels};
use shadelab::scene::mesh::Mesh;
use shadelab::scene::texture::Wrap;

use crate::gltf;
use crate::support::*;

/// An OBJ file with a triangle and a material for each of these `map_Kd` statements.
fn obj_with(folder: &Folder, maps: &[String]) -> String {
    let (mut library, mut text) = (String::new(), TEXTURED.replace("f 1/1 2/1 3/1\n", ""));
    for (number, map) in maps.iter().enumerate() {
        library += &format!("newmtl {number}\nmap_Kd {map}\n");
        text += &format!("usemtl {number}\nf 1/1 2/1 3/1\n");
    }
    folder.write("a.mtl", library);
    text
}

/// A glTF file with a triangle and a material for each image. Every other one is clamped.
fn gltf_with(images: &[Value]) -> Value {
    let mut document: Value = serde_json::from_str(TRIANGLE_GLTF).unwrap();
    let each = |make: &dyn Fn(usize) -> Value| Value::from_iter((0..images.len()).map(make));
    document["images"] = images.into();
    document["samplers"] = json!([{}, { "wrapS": 33071, "wrapT": 33071 }]);
    document["textures"] = each(&|at| json!({ "source": at, "sampler": at % 2 }));
    document["materials"] =
        each(&|at| json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": at } } }));
    document["meshes"][0]["primitives"] =
        each(&|at| json!({ "attributes": { "POSITION": 0, "TEXCOORD_0": 2 }, "material": at }));
    document
}

#[track_caller]
fn assert_one_image_in_two_wrappings(mesh: &Mesh) {
    let textures =
        Vec::from_iter(mesh.parts.iter().map(|part| part.material.texture.clone().unwrap()));
    assert!(textures.iter().all(|texture| Arc::ptr_eq(&texture.image, &textures[0].image)));
    assert_eq!((textures[0].wrap, textures[1].wrap), ([Wrap::Repeat; 2], [Wrap::Clamp; 2]));
}

#[test]
fn an_image_is_held_once_however_it_is_named() {
    let folder = Folder::new();
    let path = folder.write("maps/a.png", small_png());
    let names = ["maps/a.png", "maps/a.png", "./MAPS/../maps/A.png", path.to_str().unwrap()];
    let mut maps = names.map(String::from);
    maps[1].insert_str(0, "-clamp on ");
    assert_one_image_in_two_wrappings(&folder.load("a.obj", obj_with(&folder, &maps)).mesh);

    let data = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(small_png()));
    for images in [
        names.map(|name| json!({ "uri": name.replace('A', "%41") })),
        [(); 4].map(|()| json!({ "uri": data })),
        [4, 4, 5, 5].map(|view| json!({ "bufferView": view })),
    ] {
        let mut document = gltf_with(&images);
        for buffer in [1, 2] {
            document["buffers"].as_array_mut().unwrap().push(json!({ "uri": "maps/a.png" }));
            let view = json!({ "buffer": buffer, "byteLength": small_png().len() });
            document["bufferViews"].as_array_mut().unwrap().push(view);
        }
        assert_one_image_in_two_wrappings(&folder.load("a.gltf", document.to_string()).mesh);
    }
}

#[test]
fn textures_that_are_too_large_together_are_refused_from_their_headers() {
    // Only the header is whole, so decoding one would give a warning and not this error.
    let mut image = encode(GrayImage::new(8, 8).into(), ImageFormat::Jpeg);
    let frame = image.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    image[frame + 5..frame + 9].copy_from_slice(&[16, 0, 16, 0]);
    image.resize(4096, 0);
    let folder = Folder::new();
    let names = Vec::from_iter((0..200).map(|number| format!("{number}.jpg")));
    for name in &names {
        folder.write(name, &image);
    }
    let images = Vec::from_iter(names.iter().map(|name| json!({ "uri": name })));
    for (name, text) in
        [("a.obj", obj_with(&folder, &names)), ("a.gltf", gltf_with(&images).to_string())]
    {
        let error = folder.try_load(name, text).unwrap_err();
        assert!(error.contains("200 textures hold 3356 million pixels"), "{error}");
    }
    assert!(check_texture_pixels(2, 2 * u64::from(MAX_SIDE).pow(2)).is_ok());
}

#[test]
fn files_that_are_too_large_together_are_refused_unread() {
    let folder = Folder::new();
    let names = ["0", "1", "2"].map(String::from);
    for name in &names {
        let file = File::options().append(true).open(folder.write(name, small_png())).unwrap();
        file.set_len(MAX_FILE_BYTES).unwrap();
    }
    let error = folder.try_load("a.obj", obj_with(&folder, &names)).unwrap_err();
    assert!(error.contains("images") && error.contains("limit of 4 GiB"), "{error}");

    folder.write("a.bin", gltf::buffer());
    let with_buffers = |uris: [&str; 4]| {
        let buffers = uris.map(|uri| json!({ "uri": uri }));
        folder.try_load("a.gltf", gltf::edited(&[("", json!({ "buffers": buffers }))]))
    };
    assert!(with_buffers(["a.bin", "0", "1", "2"]).unwrap_err().contains("limit of 4 GiB"));
    assert!(with_buffers(["a.bin", "0", "0", "./0"]).is_ok());
}
