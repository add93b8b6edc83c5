//! Stanford PLY.

mod header;
mod records;

use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::Vec2;

use super::companion::Companions;
use super::maps::{Images, Map, Role};
use super::notes::Notes;
use super::raw::{Corner, NONE, RawMaterial, RawMesh, uv_from_v_up};
use super::surface::decode_colors;
use super::text;
use crate::scene::file;
use crate::scene::limits::{check_triangles, check_vertices};
use header::{Element, Header, Meaning};
use records::Record;

/// Reads a PLY file and the textures that it names.
pub fn read(path: &Path, companions: &Companions, notes: &mut Notes) -> Result<RawMesh> {
    let mut source = BufReader::with_capacity(1 << 16, text::decoded(file::open(path)?));
    let header = Header::read(&mut source)?;
    let layouts: Vec<Layout> = header.elements.iter().map(Layout::new).collect::<Result<_>>()?;
    let mut vertices = layouts.iter().filter(|layout| layout.kind == Kind::Vertex);
    let vertex = vertices.next().context("it has no vertex element")?;
    ensure!(vertices.next().is_none(), "it has two vertex elements");
    if layouts.iter().any(|layout| layout.kind == Kind::Edge && layout.count > 0) {
        notes.not_drawn("lines");
    }

    let mut reader =
        Reader { mesh: RawMesh::default(), vertex, face: Vec::new(), corner_uvs: Vec::new() };
    let mut images = Images::default();
    reader.mesh.materials = materials(path, &header, companions, &mut images);
    records::for_each(source, &header, |element, record| {
        let layout = &layouts[element];
        match layout.kind {
            Kind::Vertex => reader.add_vertex(record),
            Kind::Face => reader.add_face(record, layout, notes),
            Kind::Strips => reader.add_strips(record),
            Kind::Edge | Kind::Other => Ok(()),
        }
    })?;
    decode_colors(&mut reader.mesh.colors.values);
    reader.mesh.uvs.values.append(&mut reader.corner_uvs);
    images.load(&mut reader.mesh, notes)?;
    Ok(reader.mesh)
}

/// One material for each texture, then a plain one.
fn materials(
    path: &Path,
    header: &Header,
    companions: &Companions,
    images: &mut Images,
) -> Vec<RawMaterial> {
    // MeshLab's way to say "named after the mesh".
    const THIS: &[u8] = b"<this>";
    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
    let mut materials = vec![RawMaterial::default(); header.textures.len() + 1];
    for (material, name) in materials.iter_mut().zip(&header.textures) {
        let mut name = name.clone();
        if let Some(at) = memchr::memmem::find(&name, THIS) {
            name.splice(at..at + THIS.len(), stem.iter().copied());
        }
        material.maps.push(Map::new(Role::Color, images.add_file(companions, path, &name)));
    }
    materials
}

#[derive(PartialEq)]
enum Kind {
    Vertex,
    Face,
    Strips,
    Edge,
    Other,
}

/// What an element's records give us.
struct Layout {
    kind: Kind,
    count: u64,
    normal: bool,
    uv: bool,
    color: bool,
}

impl Layout {
    fn new(element: &Element) -> Result<Self> {
        let has =
            |meaning: fn(usize) -> Meaning, axes| (0..axes).all(|axis| element.has(meaning(axis)));
        let kind = match element.name.as_str() {
            "vertex" => Kind::Vertex,
            "face" => Kind::Face,
            "tristrips" => Kind::Strips,
            "edge" => Kind::Edge,
            _ => Kind::Other,
        };
        if kind == Kind::Vertex {
            ensure!(has(Meaning::Position, 3), "its vertices lack x, y or z");
            check_vertices(element.count).context("in the header")?;
        }
        if kind == Kind::Face && element.count > 0 {
            ensure!(element.has(Meaning::CornerIndices), "its faces lack vertex_indices");
            check_triangles(element.count).context("in the header")?;
        }
        Ok(Self {
            kind,
            count: element.count,
            normal: has(Meaning::Normal, 3),
            uv: has(Meaning::Uv, 2),
            color: has(Meaning::Color, 3),
        })
    }
}

struct Reader<'a> {
    mesh: RawMesh,
    vertex: &'a Layout,
    face: Vec<Corner>,
    /// These are numbered on from the vertices' own, which may come later in the file.
    corner_uvs: Vec<Vec2>,
}

impl Reader<'_> {
    fn add_vertex(&mut self, record: &Record) -> Result<()> {
        self.mesh.add_position(record.position)?;
        if self.vertex.normal {
            self.mesh.normals.add(record.normal.as_vec3());
        }
        if self.vertex.uv {
            self.mesh.uvs.add(uv_from_v_up(record.uv.x, record.uv.y));
        }
        if self.vertex.color {
            self.mesh.colors.add(record.color.as_vec3().extend(1.0));
        }
        Ok(())
    }

    fn add_face(&mut self, record: &Record, layout: &Layout, notes: &mut Notes) -> Result<()> {
        self.set_corners(&record.corner_indices)?;
        match self.face.len() {
            1 => notes.not_drawn("points"),
            2 => notes.not_drawn("lines"),
            _ => {}
        }
        // A face's colour counts only where the vertices have none.
        if layout.color && !self.vertex.color {
            let color = self.mesh.colors.add(record.color.as_vec3().extend(1.0));
            self.face.iter_mut().for_each(|corner| corner.color = color);
        }
        // A corner's texture coordinates beat its vertex's, which cannot tell the sides of a seam.
        let first_uv = if self.vertex.uv { self.vertex.count as u32 } else { 0 };
        for (corner, &[u, v]) in self.face.iter_mut().zip(record.corner_uvs.as_chunks().0) {
            corner.uv = first_uv + self.corner_uvs.len() as u32;
            self.corner_uvs.push(uv_from_v_up(u, v));
        }
        let plain = self.mesh.materials.len() as u32 - 1;
        let material = match record.texture_number {
            number @ 0.0.. if (number as u32) < plain => number as u32,
            // A file with no textures may still give its faces the number 0.
            number if number > 0.0 => {
                notes.not_drawn("textures whose texnumber has no TextureFile line");
                plain
            }
            _ => plain,
        };
        self.mesh.add_face(&self.face, material)
    }

    fn add_strips(&mut self, record: &Record) -> Result<()> {
        for strip in record.corner_indices.split(|&index| index == -1.0) {
            self.set_corners(strip)?;
            self.mesh.add_strip(&self.face, 0)?;
        }
        Ok(())
    }

    fn set_corners(&mut self, indices: &[f64]) -> Result<()> {
        let vertex = self.vertex;
        self.face.clear();
        for &written in indices {
            let index = written as u32;
            ensure!(
                f64::from(index) == written && u64::from(index) < vertex.count,
                "vertex index {written} is out of range: the file has {}, counted from 0",
                vertex.count
            );
            let index_if = |given| if given { index } else { NONE };
            self.face.push(Corner {
                normal: index_if(vertex.normal),
                uv: index_if(vertex.uv),
                color: index_if(vertex.color),
                ..Corner::at(index)
            });
        }
        Ok(())
    }
}
