//! The body of a PLY file, as text or in either byte order.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, DVec3};

use super::header::{Element, Format, Header, Meaning};
use crate::import::scalar::Scalar;
use crate::import::text::{self, Words};

/// What we use of one vertex or face. The element's properties say which fields are filled in.
#[derive(Default)]
pub struct Record {
    pub position: DVec3,
    pub normal: DVec3,
    pub uv: DVec2,
    pub color: DVec3,
    pub texture_number: f64,
    pub corner_indices: Vec<f64>,
    pub corner_uvs: Vec<f64>,
}

/// Visits each record with the number of its element.
pub fn for_each(
    mut source: impl BufRead,
    header: &Header,
    mut visit: impl FnMut(usize, &Record) -> Result<()>,
) -> Result<()> {
    let mut record = Record::default();
    let elements = header.elements.iter().enumerate();
    let mut expected = elements
        .filter(|(_, element)| !element.properties.is_empty())
        .flat_map(|(at, element)| (0..element.count).map(move |number| (at, element, number)));

    if header.format != Format::Text {
        let big_endian = header.format == Format::BigEndian;
        return expected.try_for_each(|(at, element, number)| {
            record
                .read(element, |scalar| read_binary(&mut source, scalar, big_endian))
                .and_then(|()| visit(at, &record))
                .with_context(|| format!("{} {number}", element.name))
        });
    }

    // Blank lines stand in for the header, so that errors give the line in the file.
    let header_lines = io::repeat(b'\n').take(header.lines as u64);
    text::for_each_line(header_lines.chain(source), |line, _| {
        let mut words = Words(line);
        if words.has_more()
            && let Some((at, element, _)) = expected.next()
        {
            record.read(element, |_| words.number())?;
            visit(at, &record)?;
        }
        Ok(())
    })?;
    if let Some((_, element, number)) = expected.next() {
        bail!("it is cut short after {number} of {} {} records", element.count, element.name);
    }
    Ok(())
}

#[inline]
fn read_binary(source: &mut impl Read, scalar: Scalar, big_endian: bool) -> Result<f64> {
    let bytes = &mut [0; 8][..scalar.size()];
    source.read_exact(bytes).context("the file is cut short")?;
    if big_endian {
        bytes.reverse();
    }
    Ok(scalar.read(bytes))
}

impl Record {
    fn read(
        &mut self,
        element: &Element,
        mut next: impl FnMut(Scalar) -> Result<f64>,
    ) -> Result<()> {
        self.corner_indices.clear();
        self.corner_uvs.clear();
        for property in &element.properties {
            let length = property.length.map_or(Ok(1.0), &mut next)?;
            let count = length as u32;
            ensure!(f64::from(count) == length, "{length} is not a list length");
            for _ in 0..count {
                let value = next(property.scalar)?;
                match property.meaning {
                    Meaning::Position(axis) => self.position[axis] = value,
                    Meaning::Normal(axis) => self.normal[axis] = value,
                    Meaning::Uv(axis) => self.uv[axis] = value,
                    Meaning::Color(channel) => self.color[channel] = value / property.scalar.unit(),
                    Meaning::TextureNumber => self.texture_number = value,
                    Meaning::CornerIndices => self.corner_indices.push(value),
                    Meaning::CornerUvs => self.corner_uvs.push(value),
                    Meaning::Unused => {}
                }
            }
        }
        Ok(())
    }
}
