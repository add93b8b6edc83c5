//! FBX.

use base64::prelude::*;
use glam::{Vec2, Vec3};
use shadelab::import::{self, Options};
use shadelab::scene::material::AlphaMode;
use shadelab::scene::mesh::Units;

use crate::support::*;

/// The sample, with its texture connected to a property of its material.
pub fn textured(property: &str, embedded: Option<&[u8]>) -> String {
    let content = embedded.map(|bytes| format!("Content: , \"{}\"", BASE64_STANDARD.encode(bytes)));
    SQUARE_FBX
        .replace("; TEXTURE", &format!("C: \"OP\",5,4, \"{property}\""))
        .replace("; CONTENT", &content.unwrap_or_default())
}

#[test]
fn a_scene_arrives_in_metres_with_y_up() {
    let folder = Folder::new();
    let options = Options { units: Units::File, ..Options::default() };
    let imported = import::load(&folder.write("a.fbx", SQUARE_FBX), &options).unwrap();
    let (mesh, camera, light) = (&imported.mesh, &imported.cameras[0], &imported.lights[0]);
    assert!(imported.warnings.is_empty(), "{:?}", imported.warnings);
    assert_eq!(imported.nodes, ["floor", "copy"]);
    assert_eq!(mesh.triangle_count(), 4);
    assert!(triangles(mesh).all(|corners| area_vector(corners).abs_diff_eq(2.0 * Vec3::Y, 1e-5)));
    assert!(mesh.normals.iter().all(|normal| normal.abs_diff_eq(Vec3::Y, 1e-6)));
    assert_eq!((mesh.uvs[0], mesh.second_uvs[0]), (Vec2::Y, Vec2::splat(0.5)));

    // An FBX camera looks along its X axis.
    assert!(camera.position.abs_diff_eq(Vec3::new(-3.0, 1.0, 0.0), 1e-6));
    assert!(
        camera.direction.abs_diff_eq(Vec3::X, 1e-6) && (camera.fov - 50.0).abs() < 1e-3,
        "{camera:?}"
    );
    assert!(light.vector.abs_diff_eq(4.0 * Vec3::Y, 1e-6));
    assert_eq!((light.name.as_str(), light.color), ("lamp", Vec3::new(2.0, 1.0, 0.0)));
}

#[test]
fn a_phong_material_keeps_its_values() {
    let material = |text: &str| mesh("a.fbx", text).parts.remove(0).material;
    let paint = material(SQUARE_FBX);
    assert_eq!(paint.albedo, Some(Vec3::new(0.5, 0.25, 0.0)));
    assert_eq!((paint.specular, paint.shininess), (Some(Vec3::splat(0.25)), Some(30.0)));
    assert_eq!(paint.alpha_mode, AlphaMode::Opaque);
    assert_eq!(material(&SQUARE_FBX.replace("phong", "lambert")).specular, Some(Vec3::ZERO));
    let glass = material(&SQUARE_FBX.replace(
        "\"TransparencyFactor\", \"Number\", \"\", \"A\",0",
        "\"Opacity\", \"Number\", \"\", \"A\",0.25",
    ));
    assert_eq!((glass.alpha_mode, glass.opacity), (AlphaMode::Blend, 0.25));
}

#[test]
fn a_texture_may_be_embedded_beside_the_file_or_missing() {
    let folder = Folder::new();
    let image = png(&[[1, 2, 3, 255]]);
    let missing = folder.load("a.fbx", textured("DiffuseColor", None));
    assert_eq!(missing.stand_ins, ["a plain colour in place of wood.png"]);
    assert_eq!(missing.mesh.parts[0].material.albedo, Some(Vec3::new(0.5, 0.25, 0.0)));

    let embedded = folder.load("a.fbx", textured("DiffuseColor", Some(&image))).mesh;
    let material = &embedded.parts[0].material;
    assert_eq!(material.texture.as_ref().unwrap().image.as_bytes(), [1, 2, 3]);
    assert_eq!(material.albedo, Some(Vec3::ONE));
    folder.write("wood.png", image);
    assert_eq!(folder.load("a.fbx", textured("DiffuseColor", None)).mesh, embedded);
    let warnings = folder.load("a.fbx", textured("ReflectionColor", None)).warnings;
    assert_eq!(warnings, ["not drawn: ReflectionColor maps"]);
}

#[test]
fn a_normal_map_gets_tangents_on_a_mirrored_node_too() {
    assert_tangents_follow_the_image(&mesh("a.fbx", textured("NormalMap", Some(&png(&[UNBENT])))));
}

#[test]
fn faults_are_named() {
    assert_refused("a.fbx", "v 0 0 0", "it is not FBX");
    assert_refused("a.fbx", &SQUARE_FBX[..900], "cut short or corrupt");
    assert_refused("a.fbx", SQUARE_FBX.replace("0,1,2,-4", "0,1,2,-10"), "corrupt");
    let short = SQUARE_FBX.replace("0,0,1,0,1,1,0,1", "0,0,1,0");
    let warnings = Folder::new().load("a.fbx", short).warnings;
    assert!(warnings[0].contains("may be damaged"), "{warnings:?}");
}
