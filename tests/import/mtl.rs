//! What the statements of an MTL file mean.

use glam::Vec3;
use image::{GrayImage, ImageFormat, Luma};
use shadelab::import::Imported;
use shadelab::scene::material::{AlphaMode, Material};

use crate::support::*;

const CLEAR: [u8; 4] = [0, 99, 0, 0];
const SOLID: [u8; 4] = [0, 99, 0, 255];

fn load_with(obj: &str, statements: &str) -> Imported {
    let folder = Folder::new();
    folder.write("leaf.png", png(&[CLEAR, SOLID]));
    folder.write("glass.png", png(&[[0, 0, 0, 100]]));
    folder.write("unused-alpha.png", png(&[CLEAR]));
    folder.write("red.png", png(&[[255, 0, 0, 255]]));
    folder.write("grey.png", png(&[[51, 51, 51, 255]]));
    folder.write("stencil.png", png(&[[0, 0, 0, 255], [255; 4]]));
    folder.write("normals.png", png(&[UNBENT]));
    // It rises to the right and to the top.
    let slope = GrayImage::from_fn(64, 64, |x, y| Luma([(2 * x + 63 - y) as u8]));
    folder.write("heights.png", encode(slope.into(), ImageFormat::Png));
    folder.write("a.mtl", format!("newmtl m\n{statements}"));
    folder.load("a.obj", obj)
}

fn material(statements: &str) -> Material {
    load_with(TEXTURED, statements).mesh.parts.remove(0).material
}

#[test]
fn there_is_no_highlight_without_ks() {
    assert_eq!(material("Kd 0.5\nNs 30\nillum 4").specular, Some(Vec3::ZERO));
    assert_eq!(material("Kd 0.5\nPr 0.5").specular, Some(Vec3::splat(0.04)));
    assert_eq!(material("Ks 0 0 0\nmap_Ks grey.png").specular, Some(Vec3::ONE));
}

#[test]
fn blenders_statements_mean_what_they_do_in_blender() {
    let blender = material("Ns 250\nKa 1 1 1\nKs 0.5 0.5 0.5\nKe 0 0 0\nNi 1.5\nillum 2");
    assert_eq!((blender.f0, blender.roughness), (Some(Vec3::splat(0.04)), Some(0.5)));
    assert_eq!((blender.specular, blender.shininess), (Some(Vec3::splat(0.5)), Some(250.0)));
    assert!(!blender.has_metal());
    assert_eq!(material("Ns 250\nKs 0.5 0.5 0.5").f0, None);

    let signed = "# Blender 4.2 MTL File\nnewmtl m\nKs 0.5 0.5 0.5\n";
    assert_eq!(material(&format!("{signed}Ka 0.75 0.75 0.75\nillum 3")).metalness, 0.75);
    let mapped = material(&format!("{signed}map_Ns grey.png\nmap_refl grey.png"));
    assert_eq!((mapped.mean_roughness(), mapped.mean_metalness()), (Some(0.2), 0.2));
}

#[test]
fn roughness_and_metalness_share_one_map() {
    let means = |statements| {
        let material = material(statements);
        [material.mean_roughness().unwrap(), material.mean_metalness()]
    };
    assert_eq!(means("Pr 0.25\nPm 0.75"), [0.25, 0.75]);
    assert_eq!(means("Pr 0.5\nPm 0.75\nmap_Pr grey.png"), [0.2, 0.75]);
    assert_eq!(means("map_Pr grey.png\nmap_Pm stencil.png"), [0.2, 0.5]);
    // A fifth of 150 is 30, the exponent of roughness 0.5.
    assert!((means("Ks 1\nNs 150\nmap_Ns grey.png")[0] - 0.5).abs() < 0.003);
}

#[test]
fn a_bump_map_may_hold_normals_or_heights() {
    for keyword in ["bump", "map_Bump", "norm"] {
        let given = material(&format!("{keyword} -bm 0.5 normals.png"));
        assert_eq!(given.normal_map.unwrap().image.as_bytes(), &UNBENT[..3]);
        assert_eq!(given.normal_scale, 0.5);

        let made = material(&format!("{keyword} -clamp on heights.png -bm 2"));
        assert_eq!(made.normal_scale, 2.0);
        let mean = made.normal_map.unwrap().mean * 255.0;
        assert!(mean.x < 127.5 && mean.y <= 127.5 && mean.z > 254.0, "{mean}");
    }
}

#[test]
fn tangents_part_where_the_image_is_mirrored() {
    let obj = "mtllib a.mtl\nusemtl m\nv -1 0 0\nv 0 0 0\nv 1 0 0\nv 0 1 0
vt 0 0\nvt 1 0\nvt 1 1\nf 1/1 2/2 4/3\nf 2/2 3/1 4/3";
    let mesh = load_with(obj, "norm normals.png").mesh;
    assert_eq!(mesh.positions.len(), 6);
    assert_tangents_follow_the_image(&mesh);
}

#[test]
fn alpha_comes_from_factors_textures_and_opacity_maps() {
    let mask = AlphaMode::Mask { cutoff: 0.5 };
    for (statements, mode, opacity) in [
        ("d 0.25", AlphaMode::Blend, 0.25),
        ("Tr 0.25", AlphaMode::Blend, 0.75),
        ("d 1\nTr 0.25", AlphaMode::Opaque, 1.0),
        ("Tr 1", AlphaMode::Opaque, 1.0),
        ("map_Kd leaf.png", mask, 1.0),
        ("map_Kd leaf.png\nmap_d leaf.png", mask, 1.0),
        ("map_Kd red.png\nmap_d red.png", AlphaMode::Opaque, 1.0),
        ("map_Kd glass.png", AlphaMode::Blend, 1.0),
        ("map_Kd unused-alpha.png", AlphaMode::Opaque, 1.0),
        ("d 0\nmap_d stencil.png", mask, 1.0),
    ] {
        let material = material(statements);
        assert_eq!((material.alpha_mode, material.opacity), (mode, opacity), "{statements}");
    }
    for map in ["stencil.png", "leaf.png"] {
        let texture = material(&format!("map_Kd red.png\nmap_d {map}")).texture.unwrap();
        assert_eq!(texture.image.as_bytes(), [255, 0, 0, 0, 255, 0, 0, 255]);
    }
}

#[test]
fn an_emission_map_needs_no_colour_and_its_colour_needs_the_map() {
    assert_eq!(material("Ke 0 0 0\nmap_Ke red.png").emission, Some(Vec3::ONE));
    assert_eq!(material("Ke 1 1 1\nmap_Ke gone.png").emission, None);
}

#[test]
fn a_librarys_only_material_needs_no_usemtl() {
    let obj = TEXTURED.replace("usemtl m\n", "");
    assert!(load_with(&obj, "map_Kd red.png").mesh.parts[0].material.texture.is_some());
    assert_eq!(load_with(&obj, "Kd 1\nnewmtl n").mesh.parts[0].material, Material::default());
}

#[test]
fn vertex_colours_give_way_to_a_texture() {
    let obj = TEXTURED.replace("v 0 0 0", "v 0 0 0 0.5 0.5 0.5");
    let textured = load_with(&obj, "map_Kd red.png").mesh;
    assert!(!textured.parts[0].colored && textured.colors.is_empty());
    assert!(load_with(&obj, "map_Kd gone.png").mesh.parts[0].colored);
}

#[test]
fn all_that_is_skipped_or_not_drawn_is_listed() {
    let maps = "disp red.png\nmap_Ka red.png\nrefl red.png\nmap_Pc red.png\nPs 1\nPc 0";
    assert_eq!(
        load_with(TEXTURED, maps).warnings,
        ["not drawn: ambient maps, displacement maps, map_pc, reflection maps, sheen"]
    );
    let warnings = load_with(TEXTURED, "Kd red\nNs 1\nKs blue").warnings;
    assert!(warnings[0].contains("line 2 is skipped") && warnings[1].contains("line 4 is skipped"));
    let warnings = load_with(TEXTURED, &"Kd red\n".repeat(50)).warnings;
    assert!(warnings.len() == 11 && warnings[10].ends_with("in all: 50"));
}
