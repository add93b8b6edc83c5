//! STL, in its text and binary forms.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::{DVec3, Vec3};

use super::raw::{Corner, NONE, RawMaterial, RawMesh, Winding, finite};
use super::surface::decode_colors;
use super::text::{self, Words};
use crate::scene::file;
use crate::scene::limits::check_triangles;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

/// Reads an STL file. Facet normals decide the winding and are then dropped, so that curved
/// surfaces get smooth ones.
pub fn read(path: &Path) -> Result<RawMesh> {
    let mut file = file::open(path)?;
    let size = file.metadata()?.len();
    let is_binary = is_binary(&mut file, size)?;
    file.rewind()?;

    let mut facets = Facets::default();
    facets.mesh.materials.push(RawMaterial::default());
    if is_binary {
        read_binary(BufReader::with_capacity(1 << 16, file), size, &mut facets)?;
    } else {
        read_text(text::decoded(file), &mut facets)?;
    }
    if facets.confirmed == facets.mesh.triangle_count() {
        facets.mesh.winding = Winding::Confirmed;
    }
    Ok(facets.mesh)
}

/// Binary files may start with "solid" too, so the first word does not tell.
fn is_binary(file: &mut File, size: u64) -> Result<bool> {
    if read_header(&mut *file)
        .is_ok_and(|(_, count)| size == HEADER_BYTES as u64 + count * FACET_BYTES as u64)
    {
        return Ok(true);
    }
    file.rewind()?;
    let mut start = Vec::new();
    text::decoded(file).take(512).read_to_end(&mut start)?;
    // A solid's name may hold any bytes.
    let has_facet = memchr::memmem::find(&start.to_ascii_lowercase(), b"outer loop").is_some();
    Ok(!has_facet && !text::is_text(&start))
}

/// Reads the header of a binary file, which is free text and then the number of facets.
fn read_header(mut source: impl Read) -> Result<([u8; 80], u64)> {
    let mut header = [0; HEADER_BYTES];
    source.read_exact(&mut header).context("the file ends inside its header")?;
    let [text @ .., a, b, c, d] = header;
    Ok((text, u32::from_le_bytes([a, b, c, d]).into()))
}

fn read_binary(mut source: impl Read, size: u64, facets: &mut Facets) -> Result<()> {
    let (header, claimed) = read_header(&mut source)?;
    let held = size.saturating_sub(HEADER_BYTES as u64) / FACET_BYTES as u64;
    let wrong_count = || {
        anyhow!(
            "it is cut short or corrupt: the header claims {claimed} triangles, and the file holds {held}"
        )
    };
    // An exporter that writes to a stream cannot go back to fill in the count.
    let count = if claimed == 0 { held } else { claimed };
    ensure!(count <= held, wrong_count());
    check_triangles(count)?;

    let mut facet = [0; FACET_BYTES];
    let mut attributes = Vec::new();
    for number in 1..=count {
        source.read_exact(&mut facet)?;
        let (floats, _) = facet.as_chunks();
        let [normal, corners @ ..] = [0, 3, 6, 9].map(|first| {
            Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(floats[first + axis])))
                .as_dvec3()
        });
        facets.add(normal, &corners).with_context(|| format!("triangle {number}"))?;
        attributes.push(u16::from_le_bytes([facet[48], facet[49]]));
    }
    ensure!(
        count == 0 || facet != [0; FACET_BYTES],
        "it is cut short or corrupt: zero bytes stand where its last triangles should be"
    );
    // Less than a facet after the counted ones can be no triangle.
    ensure!(claimed == held || text::is_padding(source)?, wrong_count());
    add_colors(&header, &attributes, &mut facets.mesh);
    Ok(())
}

/// A facet's last two bytes may hold 5 bits a channel. Materialise Magics names a default colour
/// in the header, starts from red, and sets the top bit to use the default. VisCAM and SolidView
/// start from blue, and set it where there is a colour.
fn add_colors(header: &[u8], attributes: &[u16], mesh: &mut RawMesh) {
    let default = memchr::memmem::find(header, b"COLOR=")
        .and_then(|at| header[at + 6..].first_chunk::<3>())
        .map(|bytes| Vec3::from(bytes.map(f32::from)) / 255.0);
    // Exporters that know only the header's colour leave the facets' bytes at zero.
    let any_set = attributes.iter().any(|&bits| bits != 0);
    let color = |bits: u16| {
        let channels =
            |shifts: [u16; 3]| Vec3::from(shifts.map(|by| f32::from(bits >> by & 31))) / 31.0;
        match (default, bits >> 15 == 1) {
            (Some(_), false) if any_set => Some(channels([0, 5, 10])),
            (None, true) => Some(channels([10, 5, 0])),
            _ => default,
        }
    };
    if attributes.iter().all(|&bits| color(bits).is_none()) {
        return;
    }
    let mut known = vec![None; 1 << 16];
    for &bits in attributes {
        let add = || color(bits).map_or(NONE, |color| mesh.colors.add(color.extend(1.0)));
        let index = *known[usize::from(bits)].get_or_insert_with(add);
        mesh.colors.indices.extend([index; 3]);
    }
    decode_colors(&mut mesh.colors.values);
}

fn read_text(source: impl Read, facets: &mut Facets) -> Result<()> {
    let mut normal = DVec3::ZERO;
    let mut corners = Vec::new();
    let mut unfinished_at = None;
    text::for_each_line(source, |line, number| {
        let mut words = Words(line);
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            unfinished_at = Some(number);
            if is("vertex") {
                corners.push(finite(words.vector()?)?);
            } else if is("normal") {
                normal = words.normal();
            } else if is("endfacet") {
                ensure!(corners.len() >= 3, "a facet has fewer than 3 vertices");
                facets.add(std::mem::take(&mut normal), &corners)?;
                corners.clear();
            } else if is("facet") {
                ensure!(corners.is_empty(), "the facet before this one has no endfacet");
            } else if is("solid") || is("color") {
                break;
            } else if is("endsolid") || is("end") {
                ensure!(corners.is_empty(), "the last facet has no endfacet");
                unfinished_at = None;
                break;
            } else if !(is("outer") || is("loop") || is("endloop")) {
                bail!("{} is not an STL keyword", text::quoted(word));
            }
        }
        Ok(())
    })?;
    if let Some(line) = unfinished_at {
        bail!("line {line}: it is cut short, with no endsolid");
    }
    Ok(())
}

/// The mesh so far, and a buffer for one facet's corners.
#[derive(Default)]
struct Facets {
    mesh: RawMesh,
    face: Vec<Corner>,
    /// How many triangles had the winding that their facet's normal asks for.
    confirmed: usize,
}

impl Facets {
    fn add(&mut self, normal: DVec3, corners: &[DVec3]) -> Result<()> {
        self.face.clear();
        for &position in corners {
            self.face.push(Corner::at(self.mesh.add_repeated_position(position)?));
        }
        let front = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        if front.dot(normal) < 0.0 {
            self.face[1..].reverse();
        } else if front.dot(normal) > 0.0 || front == DVec3::ZERO {
            self.confirmed += corners.len() - 2;
        }
        self.mesh.add_face(&self.face, 0)
    }
}
