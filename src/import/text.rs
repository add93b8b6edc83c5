//! Lines, words and numbers of the text formats.
//!
//! Text is read a block at a time, because it is several times the size of the mesh it describes.
//! It stays as bytes: keywords and numbers are ASCII, so a comment's encoding never matters.

use std::io::Read;
use std::str::Utf8Chunk;

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use glam::DVec3;

const BLOCK_BYTES: u64 = 1 << 18;
const MAX_LINE_BYTES: usize = 64 << 20;
/// Enough zero bytes to hide a line such as `f 1 2 3`.
const GAP: [u8; 8] = [0; 8];
/// Some exporters write a name's whole array of characters, such as the 80 of an STL header.
const MAX_NAME_PADDING: usize = 80;
const ZERO_FILLED: &str = "it is cut short or corrupt: zero bytes stand where text should be";

/// Drops a byte-order mark, and turns UTF-16 into UTF-8. Bytes with no mark pass unchanged.
pub fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// Visits each line with its number, and adds that number to any error. LF, CRLF and CR end a line.
///
/// A download or a save that broke off leaves zero bytes where the text should be. Among the lines
/// they are an error. Whether those at the end are only padding is for the format to judge.
pub fn for_each_line(
    mut source: impl Read,
    mut visit: impl FnMut(&[u8], usize) -> Result<()>,
) -> Result<End> {
    let mut buffer = Vec::new();
    let mut number = 1;
    let mut after_cr = false;
    let mut any_zeros = false;
    loop {
        let searched = buffer.len();
        if source.by_ref().take(BLOCK_BYTES).read_to_end(&mut buffer)? == 0 {
            break;
        }
        any_zeros |= memchr::memchr(0, &buffer[searched..]).is_some();
        let mut start = 0;
        for found in memchr::memchr2_iter(b'\n', b'\r', &buffer[searched..]) {
            let end = searched + found;
            let completes_crlf = after_cr && start == end && buffer[end] == b'\n';
            if !completes_crlf {
                let mut line = &buffer[start..end];
                if any_zeros {
                    line = without_end_zeros(line);
                    let is_whole = end - start - line.len() <= MAX_NAME_PADDING && !has_gap(line);
                    ensure!(is_whole, "line {number}: {ZERO_FILLED}");
                }
                visit(line, number).with_context(|| format!("line {number}"))?;
                number += 1;
            }
            after_cr = buffer[end] == b'\r';
            start = end + 1;
        }
        buffer.drain(..start);
        if buffer.len() > MAX_LINE_BYTES {
            ensure!(!has_gap(&buffer), "line {number}: {ZERO_FILLED}");
            bail!("line {number} is past the limit of 64 MiB a line");
        }
    }

    let line = without_end_zeros(&buffer);
    ensure!(!has_gap(line), "line {number}: {ZERO_FILLED}");
    let end =
        End { line: number, zeros: buffer.len() - line.len(), has_words: Words(line).has_more() };
    if let Err(error) = visit(line, number) {
        end.check_last_line()?;
        return Err(error.context(format!("line {number}")));
    }
    Ok(end)
}

/// The last line of a text, and the zero bytes that follow it.
pub struct End {
    line: usize,
    zeros: usize,
    has_words: bool,
}

impl End {
    /// Refuses zeros that may stand for the rest of the last line. A single one ends a C string.
    pub fn check_last_line(&self) -> Result<()> {
        ensure!(!self.has_words || self.zeros <= 1, "line {}: {ZERO_FILLED}", self.line);
        Ok(())
    }

    /// Also refuses zeros that may stand for whole lines, for a format with no count or end mark.
    pub fn check_no_lines_lost(&self) -> Result<()> {
        ensure!(self.zeros < GAP.len(), "line {}: {ZERO_FILLED}", self.line);
        self.check_last_line()
    }
}

fn has_gap(line: &[u8]) -> bool {
    memchr::memmem::find(line, &GAP).is_some()
}

fn without_end_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

/// Whether these bytes are text and then perhaps zeros. Binary numbers soon have a byte below a tab.
pub fn is_text(bytes: &[u8]) -> bool {
    without_end_zeros(bytes).iter().all(|&byte| byte >= b'\t')
}

/// Whether what is left of a binary file starts as filler or a signature, and not as more records.
pub fn is_padding(rest: impl Read) -> Result<bool> {
    let mut start = Vec::new();
    rest.take(512).read_to_end(&mut start)?;
    Ok(is_text(&start))
}

/// The words of a line, up to one that starts a `#` comment.
#[derive(Clone)]
pub struct Words<'a>(pub &'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        if !self.has_more() {
            return None;
        }
        let length = self.0.iter().position(|&byte| is_blank(byte));
        self.0.split_off(..length.unwrap_or(self.0.len()))
    }
}

impl Words<'_> {
    /// Moves to the next word, and says whether there is one.
    #[inline]
    pub fn has_more(&mut self) -> bool {
        while let [first, rest @ ..] = self.0 {
            if !is_blank(*first) {
                return *first != b'#';
            }
            self.0 = rest;
        }
        false
    }

    /// Takes the next word as a number.
    #[inline]
    pub fn number(&mut self) -> Result<f64> {
        ensure!(self.has_more(), "a number is missing");
        // Parsing finds the end of the word too, which saves a pass over most of the file.
        match fast_float2::parse_partial(self.0) {
            Ok((number, length)) if ends_word(&self.0[length..]) => {
                self.0 = &self.0[length..];
                Ok(number)
            }
            _ => self.unusual_number(),
        }
    }

    /// Takes a number as C libraries print them in other languages, or when they are not finite.
    #[cold]
    fn unusual_number(&mut self) -> Result<f64> {
        let mut rest = self.clone();
        let word = String::from_utf8_lossy(rest.next().unwrap_or_default()).to_ascii_lowercase();
        let word = word.replacen(',', ".", 1);
        let unsigned = word.trim_start_matches(['-', '+']);
        let number = if unsigned.starts_with("1.#") || unsigned.starts_with("nan(") {
            Some(f64::NAN)
        } else {
            fast_float2::parse(&word).ok()
        };
        let number = number.ok_or_else(|| self.unexpected("a number"))?;
        *self = rest;
        Ok(number)
    }

    /// Takes the next three words as a vector.
    #[inline]
    pub fn vector(&mut self) -> Result<DVec3> {
        Ok(DVec3::new(self.number()?, self.number()?, self.number()?))
    }

    /// Takes the next three words as a normal. Exporters spell a degenerate face's normal in many
    /// ways, and all of them give NaN, which counts as missing.
    pub fn normal(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| {
            self.number().unwrap_or_else(|_| {
                self.next();
                f64::NAN
            })
        }))
    }

    /// The rest of the line as a name, which may hold spaces and be in quotes. It stays as bytes:
    /// old files use any encoding, and decoding them as UTF-8 would make different names equal.
    pub fn name(&self) -> Vec<u8> {
        // A `#` is part of a name (`Material #25`) unless it stands alone.
        let end = memchr::memmem::find(self.0, b" # ").unwrap_or(self.0.len());
        let mut name = self.0[..end].trim_ascii();
        while let [b'"', rest @ ..] | [rest @ .., b'"'] = name {
            name = rest;
        }
        name.to_vec()
    }

    /// The error for a next word that is not what the format calls for.
    #[cold]
    pub fn unexpected(&self, expected: &str) -> anyhow::Error {
        let word = self.clone().next().unwrap_or_default();
        anyhow!("expected {expected}, found {}", quoted(word))
    }
}

/// Whether a word ends where `rest` starts.
#[inline]
pub fn ends_word(rest: &[u8]) -> bool {
    match rest {
        // Microsoft's C library prints infinity as `1.#INF`, which is not 1 and a comment.
        [b'#', b'I' | b'Q' | b'S', b'N', ..] => false,
        [next, ..] => is_blank(*next) || *next == b'#',
        [] => true,
    }
}

/// A name for a message. Bytes that are not UTF-8 are spelled out, as in `\xba`.
pub fn shown(name: &[u8]) -> String {
    let spell = |chunk: Utf8Chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
    name.utf8_chunks().map(spell).collect()
}

/// The start of a word, safe to print.
pub fn quoted(word: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(&word[..word.len().min(40)]))
}

#[inline]
fn is_blank(byte: u8) -> bool {
    byte <= b' '
}
