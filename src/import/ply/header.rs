//! The header of a PLY file: which records follow, and what they hold.

use std::io::BufRead;

use anyhow::{Context, Result, bail, ensure};

use crate::import::scalar::Scalar;
use crate::import::text::{self, Words};

const MAX_HEADER_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Format {
    #[default]
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Default)]
pub struct Header {
    pub format: Format,
    pub elements: Vec<Element>,
    /// The images named by MeshLab's `comment TextureFile`.
    pub textures: Vec<Vec<u8>>,
    /// How many lines it takes.
    pub lines: usize,
}

/// A run of records of one layout.
pub struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub struct Property {
    pub meaning: Meaning,
    pub scalar: Scalar,
    /// For a list, the type of the length that leads it.
    pub length: Option<Scalar>,
}

/// What a property holds. The number is the axis or channel.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Position(usize),
    Normal(usize),
    Uv(usize),
    Color(usize),
    TextureNumber,
    CornerIndices,
    CornerUvs,
    Unused,
}

impl Element {
    pub fn has(&self, meaning: Meaning) -> bool {
        self.properties.iter().any(|property| property.meaning == meaning)
    }
}

impl Header {
    /// Reads the header, and leaves `source` at the first record.
    pub fn read(source: &mut impl BufRead) -> Result<Self> {
        let mut header = Self::default();
        let mut has_format = false;
        text::for_each_line(take_header(source)?.as_slice(), |line, number| {
            let line_in_lower_case = line.to_ascii_lowercase();
            let mut words = Words(&line_in_lower_case);
            match words.next().unwrap_or_default() {
                b"format" => {
                    header.format = format(words)?;
                    has_format = true;
                }
                b"element" => header.elements.push(element(words)?),
                b"property" => {
                    let element =
                        header.elements.last_mut().context("a property has no element")?;
                    element.properties.push(property(words)?);
                }
                b"comment" if words.next() == Some(b"texturefile") => {
                    header.textures.push(Words(&line[line.len() - words.0.len()..]).name());
                }
                b"end_header" => header.lines = number,
                // Some exporters sign their files with a line of free text.
                _ => {}
            }
            Ok(())
        })?;
        ensure!(has_format, "the header has no format line");
        Ok(header)
    }
}

/// Takes the bytes up to the end of the `end_header` line, and not one more: binary may follow.
fn take_header(source: &mut impl BufRead) -> Result<Vec<u8>> {
    let start = source.fill_buf()?.trim_ascii_start();
    ensure!(
        start.get(..3).is_some_and(|magic| magic.eq_ignore_ascii_case(b"ply")),
        "it does not start with \"ply\""
    );
    let mut bytes = Vec::new();
    let mut line_start = 0;
    while bytes.len() < MAX_HEADER_BYTES
        && let Some(&byte) = source.fill_buf()?.first()
    {
        source.consume(1);
        bytes.push(byte);
        if byte != b'\n' && byte != b'\r' {
            continue;
        }
        let keyword = Words(&bytes[line_start..]).next().unwrap_or_default();
        if keyword.eq_ignore_ascii_case(b"end_header") {
            let uses_crlf = bytes[..line_start].ends_with(b"\r\n");
            if byte == b'\r' && uses_crlf && source.fill_buf()?.starts_with(b"\n") {
                source.consume(1);
            }
            return Ok(bytes);
        }
        line_start = bytes.len();
    }
    bail!("it is cut short or corrupt: the header has no end_header")
}

fn format(words: Words) -> Result<Format> {
    Ok(match words.clone().next().unwrap_or_default() {
        b"ascii" => Format::Text,
        b"binary_little_endian" => Format::LittleEndian,
        b"binary_big_endian" => Format::BigEndian,
        _ => return Err(words.unexpected("ascii, binary_little_endian or binary_big_endian")),
    })
}

fn element(mut words: Words) -> Result<Element> {
    let name = String::from_utf8_lossy(words.next().unwrap_or_default()).into_owned();
    let count = words.number()?;
    ensure!(count >= 0.0 && count.fract() == 0.0, "{count} is not a count");
    Ok(Element { name, count: count as u64, properties: Vec::new() })
}

fn property(mut words: Words) -> Result<Property> {
    let mut length = None;
    if words.clone().next() == Some(b"list") {
        words.next();
        length = Some(scalar(&mut words)?);
    }
    let scalar = scalar(&mut words)?;
    let name = words.next().context("a property has no name")?;
    let meaning = match name {
        b"vertex_indices" | b"vertex_index" if length.is_some() => Meaning::CornerIndices,
        b"texcoord" | b"texcoords" if length.is_some() => Meaning::CornerUvs,
        _ if length.is_some() => Meaning::Unused,
        b"x" => Meaning::Position(0),
        b"y" => Meaning::Position(1),
        b"z" => Meaning::Position(2),
        b"nx" | b"normal_x" => Meaning::Normal(0),
        b"ny" | b"normal_y" => Meaning::Normal(1),
        b"nz" | b"normal_z" => Meaning::Normal(2),
        b"u" | b"s" | b"texture_u" | b"texture_s" => Meaning::Uv(0),
        b"v" | b"t" | b"texture_v" | b"texture_t" => Meaning::Uv(1),
        b"r" | b"red" | b"diffuse_red" => Meaning::Color(0),
        b"g" | b"green" | b"diffuse_green" => Meaning::Color(1),
        b"b" | b"blue" | b"diffuse_blue" => Meaning::Color(2),
        b"texnumber" => Meaning::TextureNumber,
        _ => Meaning::Unused,
    };
    Ok(Property { meaning, scalar, length })
}

fn scalar(words: &mut Words) -> Result<Scalar> {
    let before = words.clone();
    Ok(match words.next().unwrap_or_default() {
        b"char" | b"int8" => Scalar::I8,
        b"uchar" | b"uint8" => Scalar::U8,
        b"short" | b"int16" => Scalar::I16,
        b"ushort" | b"uint16" => Scalar::U16,
        b"int" | b"int32" => Scalar::I32,
        b"uint" | b"uint32" => Scalar::U32,
        b"float" | b"float32" => Scalar::F32,
        b"double" | b"float64" => Scalar::F64,
        _ => return Err(before.unexpected("a type such as float or uchar")),
    })
}
