//! Sample files, and checks that every test shares.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use base64::prelude::*;
use glam::Vec3;
use image::{DynamicImage, ImageFormat, RgbImage, Rgba, RgbaImage};
use shadelab::import::{self, Imported};
use shadelab::scene::mesh::Mesh;
use tempfile::TempDir;

pub const SQUARE_FBX: &str = include_str!("samples/square.fbx");
pub const HOUSE_OBJ: &str = include_str!("samples/house.obj");
pub const HOUSE_MTL: &str = include_str!("samples/house.mtl");
pub const TETRAHEDRON_PLY: &str = include_str!("samples/tetrahedron.ply");
pub const TETRAHEDRON_STL: &str = include_str!("samples/tetrahedron.stl");
pub const TRIANGLE_GLTF: &str = include_str!("samples/triangle.gltf");

/// A triangle with texture coordinates and the material `m` of `a.mtl`.
pub const TEXTURED: &str =
    "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.25\nf 1/1 2/1 3/1\n";

/// The corners and faces of the sample tetrahedra.
pub const CORNERS: [[f32; 3]; 4] = [[0.0; 3], [1.5, 0.0, 0.0], [0.0, 1.5, 0.0], [0.0, 0.0, 1.5]];
pub const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];

/// A scratch folder for a mesh and the files beside it.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// A mesh must be well formed, and an error must name the file.
    pub fn try_load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Imported, String> {
        import::load(&self.write(name, bytes), &Default::default())
            .inspect(|imported| assert_well_formed(&imported.mesh))
            .map_err(|error| format!("{error:#}"))
            .inspect_err(|message| assert!(message.contains(name), "{message}"))
    }

    #[track_caller]
    pub fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Imported {
        self.try_load(name, bytes).unwrap()
    }
}

#[track_caller]
pub fn mesh(name: &str, bytes: impl AsRef<[u8]>) -> Mesh {
    Folder::new().load(name, bytes).mesh
}

#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    let message = Folder::new().try_load(name, bytes).unwrap_err();
    assert!(message.contains(expected), "{message}");
}

/// Everything that `Mesh` promises.
fn assert_well_formed(mesh: &Mesh) {
    let count = mesh.positions.len();
    let radius = mesh.positions.iter().map(|at| at.length()).fold(0.0, f32::max);
    assert!(radius > 0.0 && radius < 1.0 + 1e-5, "radius {radius}");
    assert_eq!(mesh.normals.len(), count);
    assert!(mesh.normals.iter().all(|normal| normal.is_normalized()));
    assert!([0, count].contains(&mesh.uvs.len()) && mesh.uvs.iter().all(|uv| uv.is_finite()));
    assert!([0, count].contains(&mesh.colors.len()) && mesh.colors.iter().all(|c| c.is_finite()));
    assert!([0, count].contains(&mesh.second_uvs.len()) && [0, count].contains(&mesh.alphas.len()));
    let has_normal_map = mesh.parts.iter().any(|part| part.material.normal_map.is_some());
    assert_eq!(mesh.tangents.len(), if has_normal_map { count } else { 0 });
    for (tangent, &normal) in mesh.tangents.iter().zip(&mesh.normals) {
        assert!(tangent.truncate().is_normalized() && tangent.w.abs() == 1.0);
        assert!(tangent.truncate().dot(normal).abs() < 1e-3);
    }
    assert!(mesh.indices.iter().all(|&index| (index as usize) < count));
    let mut end = 0;
    for part in &mesh.parts {
        assert!(part.indices.start == end && !part.indices.is_empty() && part.indices.end % 3 == 0);
        end = part.indices.end;
    }
    assert_eq!(end as usize, mesh.indices.len());
}

pub fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    let (triangles, _) = mesh.indices.as_chunks::<3>();
    triangles.iter().map(|triangle| triangle.map(|index| mesh.positions[index as usize]))
}

/// Points out of a triangle's front, and is its area long.
pub fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

/// For a convex mesh: each face and each normal points away from the middle.
#[track_caller]
pub fn assert_faces_outward(mesh: &Mesh) {
    let middle = mesh.positions.iter().sum::<Vec3>() / mesh.positions.len() as f32;
    assert!(triangles(mesh).all(|corners| area_vector(corners).dot(corners[0] - middle) > 0.0));
    let mut vertices = mesh.positions.iter().zip(&mesh.normals);
    assert!(vertices.all(|(&at, normal)| normal.dot(at - middle) > 0.0));
}

pub fn encode(image: DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn small_png() -> Vec<u8> {
    encode(RgbImage::new(2, 1).into(), ImageFormat::Png)
}

/// One row of these pixels.
pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    let image = RgbaImage::from_fn(pixels.len() as u32, 1, |x, _| Rgba(pixels[x as usize]));
    encode(image.into(), ImageFormat::Png)
}

/// The pixel of a normal map that changes nothing.
pub const UNBENT: [u8; 4] = [128, 128, 255, 255];

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

/// Each triangle's tangents point where U grows, and its bitangents up the image.
#[track_caller]
pub fn assert_tangents_follow_the_image(mesh: &Mesh) {
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| index as usize);
        let [ab, ac] = [b, c].map(|to| mesh.positions[to] - mesh.positions[a]);
        let [s, t] = [b, c].map(|to| mesh.uvs[to] - mesh.uvs[a]);
        let right = ((ab * t.y - ac * s.y) / s.perp_dot(t)).normalize();
        let down = (ac * s.x - ab * t.x) / s.perp_dot(t);
        for vertex in [a, b, c] {
            let tangent = mesh.tangents[vertex];
            assert!(tangent.truncate().abs_diff_eq(right, 1e-3), "{tangent} and {right}");
            assert!((mesh.normals[vertex].cross(tangent.truncate()) * tangent.w).dot(down) < 0.0);
        }
    }
}
