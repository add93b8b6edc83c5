//! The body of a PLY file, as text or in either byte order.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, DVec3};

use super::header::{Element, Format, Header, Meaning};
use crate::import::scalar::Scalar;
use crate::import::text::{self, Words};
use crate::scene::limits::check_vertices;

const COUNT_TOO_LOW: &str = "a count in the header is too low: more records follow the last one";
const ZERO_FILLED: &str =
    "it is cut short or corrupt: zero bytes stand where its last faces should be";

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
        expected.try_for_each(|(at, element, number)| {
            record
                .read(element, |scalar| read_binary(&mut source, scalar, big_endian))
                .and_then(|()| {
                    let is_last = number + 1 == element.count;
                    ensure!(!(is_last && record.is_zero_filled(element)), ZERO_FILLED);
                    visit(at, &record)
                })
                .with_context(|| format!("{} {number}", element.name))
        })?;
        ensure!(text::is_padding(source)?, COUNT_TOO_LOW);
        return Ok(());
    }

    // Blank lines stand in for the header, so that errors give the line in the file.
    let header_lines = io::repeat(b'\n').take(header.lines as u64);
    text::for_each_line(header_lines.chain(source), |line, _| {
        let mut words = Words(line);
        if !words.has_more() {
            return Ok(());
        }
        let Some((at, element, _)) = expected.next() else {
            // Free text may follow the last record.
            ensure!(words.number().is_err(), COUNT_TOO_LOW);
            return Ok(());
        };
        record.read(element, |_| words.number())?;
        visit(at, &record)
    })?
    .check_last_line()?;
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
    /// Zero bytes read as faces with no corners, or as a strip that stays at vertex 0.
    fn is_zero_filled(&self, element: &Element) -> bool {
        let indices = &self.corner_indices;
        element.has(Meaning::CornerIndices) && (indices.is_empty() || indices.ends_with(&[0.0; 6]))
    }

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
            check_vertices(count.into())?;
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
