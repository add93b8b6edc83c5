//! Wavefront OBJ.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use glam::{Vec3, Vec4};

use super::companion::Companions;
use super::mtl;
use super::notes::Notes;
use super::raw::{Attribute, Corner, FLAT, NONE, RawMaterial, RawMesh, uv_from_v_up};
use super::selection::Selection;
use super::surface::decode_colors;
use super::text::{self, Words};
use crate::scene::file;

/// Reads an OBJ file and the MTL files that it names.
pub fn read(
    path: &Path,
    companions: &Companions,
    selection: &mut Selection,
    notes: &mut Notes,
) -> Result<RawMesh> {
    let mut reader = Reader { smoothing_group: NONE, ..Reader::default() };
    let mut continued = Vec::new();
    let source = text::decoded(file::open(path)?);
    text::for_each_line(source, |line, number| {
        reader.line = number;
        match line.trim_ascii_end().strip_suffix(b"\\") {
            // A comment or a name may end in a Windows folder; only geometry goes on.
            Some(start) if !continued.is_empty() || is_geometry(start) => {
                continued.extend(start);
                continued.push(b' ');
                Ok(())
            }
            _ if continued.is_empty() => reader.statement(Words(line), selection, notes),
            _ => {
                continued.extend(line);
                reader.statement(Words(&std::mem::take(&mut continued)), selection, notes)
            }
        }
    })?
    .check_no_lines_lost()?;
    ensure!(continued.is_empty(), "the file ends inside a statement");

    let mut mesh = reader.mesh;
    let [positions, uvs, normals] = reader.highest;
    positions.check("vertex", mesh.positions.values.len())?;
    uvs.check_attribute("texture coordinate", &mut mesh.uvs, notes)?;
    normals.check_attribute("normal", &mut mesh.normals, notes)?;
    if mesh.colors.values.is_empty() {
        mesh.colors.values = reader.polypaint;
    }
    if !mesh.colors.values.is_empty() {
        decode_colors(&mut mesh.colors.values);
        mesh.colors.indices = mesh.positions.indices.clone();
    }
    mesh.materials = vec![RawMaterial::default(); reader.materials.len() + 1];
    let library = mtl::Library::read(path, &reader.libraries, companions, notes);
    // Some scanners write one material, and never say to use it.
    if reader.materials.is_empty() {
        reader.materials.extend(library.only_name().map(|name| (name, 0)));
    }
    // A material with no faces is neither loaded nor missed.
    let mut has_faces = vec![false; mesh.materials.len()];
    for &number in &mesh.triangle_materials {
        has_faces[number as usize] = true;
    }
    reader.materials.retain(|_, number| has_faces[*number as usize]);
    library.fill(&mut mesh, &reader.materials, notes)?;
    Ok(mesh)
}

fn is_geometry(line: &[u8]) -> bool {
    let keyword = Words(line).next();
    !matches!(keyword, None | Some(b"o" | b"g" | b"usemtl" | b"mtllib")) && !line.contains(&b'#')
}

#[derive(Default)]
struct Reader {
    mesh: RawMesh,
    line: usize,
    /// For positions, texture coordinates and normals.
    highest: [HighestIndex; 3],
    libraries: Vec<Vec<u8>>,
    /// The number of each material name, from 1. Faces before any `usemtl` have material 0.
    materials: HashMap<Vec<u8>, u32>,
    material: u32,
    smoothing_group: u32,
    object: String,
    group: String,
    /// Whether the faces of that object and group are drawn, once there has been one.
    is_drawn: Option<bool>,
    /// ZBrush's vertex colours.
    polypaint: Vec<Vec4>,
    face: Vec<Corner>,
}

impl Reader {
    fn statement(
        &mut self,
        mut words: Words,
        selection: &mut Selection,
        notes: &mut Notes,
    ) -> Result<()> {
        match words.next().unwrap_or_default() {
            b"v" => self.vertex(words)?,
            b"vn" => self.mesh.normals.values.push(words.normal().as_vec3()),
            b"vt" => {
                let u = words.number()?;
                let v = if words.has_more() { words.number()? } else { 0.0 };
                self.mesh.uvs.add(uv_from_v_up(u, v));
            }
            b"f" => self.face(words, selection)?,
            b"o" => {
                self.object = text::shown(&words.name());
                self.group.clear();
                self.is_drawn = None;
            }
            b"g" => {
                self.group = text::shown(&words.name());
                self.is_drawn = None;
            }
            b"s" => self.smoothing_group = smoothing_group(words),
            b"" => self.comment(words.0),
            b"usemtl" => {
                let next = self.materials.len() as u32 + 1;
                self.material = *self.materials.entry(words.name()).or_insert(next);
            }
            b"mtllib" => self.libraries.push(words.name()),
            b"p" => notes.not_drawn("points"),
            b"l" => notes.not_drawn("lines"),
            b"curv" | b"surf" => notes.not_drawn("free-form curves and surfaces"),
            // Exporters' own statements do not change the picture.
            keyword if keyword.is_ascii() => {}
            keyword => bail!("{} is not an OBJ statement", text::quoted(keyword)),
        }
        Ok(())
    }

    /// `v x y z`, then perhaps a weight, or a colour.
    fn vertex(&mut self, mut words: Words) -> Result<()> {
        let index = self.mesh.add_position(words.vector()?)?;
        if words.clone().count() >= 3 {
            let colors = &mut self.mesh.colors.values;
            // A colour that is not finite counts as missing.
            colors.resize(index as usize, Vec4::NAN);
            colors.push(words.vector()?.as_vec3().extend(1.0));
        }
        Ok(())
    }

    /// ZBrush lists its vertices' colours in comments, as hexadecimal mask, red, green and blue.
    fn comment(&mut self, comment: &[u8]) {
        let Some(digits) = comment.strip_prefix(b"#MRGB ") else { return };
        for digits in Words(digits).next().unwrap_or_default().as_chunks::<8>().0 {
            let color = str::from_utf8(digits).ok().and_then(|it| u32::from_str_radix(it, 16).ok());
            self.polypaint.push(color.map_or(Vec4::NAN, |color| {
                let [_, channels @ ..] = color.to_be_bytes();
                (Vec3::from(channels.map(f32::from)) / 255.0).extend(1.0)
            }));
        }
    }

    fn face(&mut self, mut words: Words, selection: &mut Selection) -> Result<()> {
        self.face.clear();
        while words.has_more() {
            let corner = self.corner(&mut words)?;
            self.face.push(corner);
        }
        ensure!(self.face.len() >= 3, "a face has fewer than 3 corners");
        if !*self.is_drawn.get_or_insert_with(|| selection.draws(&[&self.object, &self.group])) {
            return Ok(());
        }
        let before = self.mesh.triangle_count();
        self.mesh.add_face(&self.face, self.material)?;
        if self.smoothing_group != NONE {
            let after = self.mesh.triangle_count();
            self.mesh.smoothing_groups.resize(before, NONE);
            self.mesh.smoothing_groups.resize(after, self.smoothing_group);
        }
        Ok(())
    }

    /// `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    fn corner(&mut self, words: &mut Words) -> Result<Corner> {
        let counts = [
            self.mesh.positions.values.len(),
            self.mesh.uvs.values.len(),
            self.mesh.normals.values.len(),
        ];
        let mut indices = [NONE; 3];
        let mut rest = words.0;
        for slot in 0..3 {
            match take_integer(&mut rest) {
                // Some exporters write 0 for a texture coordinate or normal that is not there.
                Some(0) if slot > 0 => {}
                Some(written) => {
                    indices[slot] = resolve(written, counts[slot])?;
                    self.highest[slot].raise(indices[slot], self.line);
                }
                None => {}
            }
            let Some(after) = rest.strip_prefix(b"/") else {
                break;
            };
            rest = after;
        }
        let [position, uv, normal] = indices;
        if position == NONE || !text::ends_word(rest) {
            return Err(words.unexpected("a face corner such as 1 or 1/2/3"));
        }
        words.0 = rest;
        Ok(Corner { uv, normal, ..Corner::at(position) })
    }
}

/// `s off`, `s 0`, or `s` and a group.
fn smoothing_group(mut words: Words) -> u32 {
    match words.number() {
        // 3ds Max's groups are bit masks, which some exporters print with a sign.
        Ok(group) => (group as i64 as u32).min(NONE - 1),
        Err(_) if words.next().is_some_and(|word| word.eq_ignore_ascii_case(b"on")) => 1,
        Err(_) => FLAT,
    }
}

/// Takes a signed whole number from the front of the text, if one is there.
#[inline]
fn take_integer(text: &mut &[u8]) -> Option<i64> {
    let (sign, digits) = match *text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let mut value = 0;
    let mut length = 0;
    // Eighteen digits cannot overflow.
    while length < 18
        && let Some(digit @ b'0'..=b'9') = digits.get(length)
    {
        value = value * 10 + i64::from(digit - b'0');
        length += 1;
    }
    (length > 0).then(|| {
        *text = &digits[length..];
        sign * value
    })
}

/// Indices count from 1, or back from the latest of the `count` values so far.
#[inline]
fn resolve(written: i64, count: usize) -> Result<u32> {
    let index = if written < 0 { count as i64 + written } else { written - 1 };
    ensure!(
        (0..i64::from(NONE)).contains(&index),
        "index {written} is out of range: indices count from 1, and {count} values precede it"
    );
    Ok(index as u32)
}

/// A face may come before its vertices, so the highest index is checked at the end of the file.
#[derive(Clone, Copy, Default)]
struct HighestIndex {
    counted_from_one: u32,
    line: usize,
}

impl HighestIndex {
    fn raise(&mut self, index: u32, line: usize) {
        if index >= self.counted_from_one {
            *self = Self { counted_from_one: index + 1, line };
        }
    }

    /// Some tools strip a file's normals or texture coordinates and leave their indices behind.
    fn check_attribute<T>(
        self,
        what: &str,
        attribute: &mut Attribute<T>,
        notes: &mut Notes,
    ) -> Result<()> {
        if attribute.values.is_empty() && self.counted_from_one > 0 {
            notes.warn(format!("{what} indices are ignored: the file has no {what}s"));
            attribute.indices.clear();
            return Ok(());
        }
        self.check(what, attribute.values.len())
    }

    fn check(self, what: &str, count: usize) -> Result<()> {
        ensure!(
            self.counted_from_one as usize <= count,
            "line {}: {what} index {} is out of range: the file has {count}",
            self.line,
            self.counted_from_one
        );
        Ok(())
    }
}
