//! Unpacks buffer views that meshoptimizer compressed.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{cast_slice, cast_slice_mut};

use super::schema::Meshopt;

const DAMAGED: &str = "it is cut short or corrupt";
/// At best, a byte of the stream stands for 4 bytes in each of 256 vertices.
const MAX_RATIO: u64 = 1024;

/// How large a view says that it is.
pub fn unpacked_bytes(view: &Meshopt) -> u64 {
    u64::from(view.count) * u64::from(view.byte_stride)
}

pub fn decode(view: &Meshopt, stream: &[u8]) -> Result<Vec<u8>> {
    let (count, stride) = (view.count as usize, view.byte_stride);
    ensure!(
        unpacked_bytes(view) <= MAX_RATIO * stream.len() as u64,
        "{DAMAGED}: {} bytes cannot hold {count} elements",
        stream.len()
    );
    // The library trusts its caller with the strides and counts.
    let bytes = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", _) => {
            let mut words = vertices(stream, count, stride)?;
            filter(view.filter.as_deref().unwrap_or("NONE"), stride, &mut words)?;
            Ok(bytes_of(words))
        }
        ("TRIANGLES", _) if count % 3 != 0 => bail!("{count} indices are not whole triangles"),
        ("TRIANGLES", 2) => meshopt::decode_index_buffer::<u16>(stream, count).map(bytes_of),
        ("TRIANGLES", 4) => meshopt::decode_index_buffer::<u32>(stream, count).map(bytes_of),
        ("INDICES", 2) => meshopt::decode_index_sequence::<u16>(stream, count).map(bytes_of),
        ("INDICES", 4) => meshopt::decode_index_sequence::<u32>(stream, count).map(bytes_of),
        (mode, _) => bail!("there is no mode {mode:?} with a stride of {stride}"),
    };
    bytes.ok().context(DAMAGED)
}

fn bytes_of<T: bytemuck::Pod>(values: Vec<T>) -> Vec<u8> {
    cast_slice(&values).to_vec()
}

/// The library takes the stride from a type, so each stride that is allowed needs one.
fn vertices(stream: &[u8], count: usize, stride: u16) -> Result<Vec<u32>> {
    #[derive(Clone)]
    struct Vertex<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Vertex<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }

    fn decode<const WORDS: usize>(stream: &[u8], count: usize) -> Result<Vec<u32>> {
        let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(stream, count);
        Ok(vertices.ok().context(DAMAGED)?.into_iter().flat_map(|vertex| vertex.0).collect())
    }

    macro_rules! by_words {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => decode::<$words>(stream, count),)*
                _ => bail!("its stride of {stride} is not a multiple of 4 up to 256"),
            }
        };
    }
    by_words!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    )
}

/// Undoes the encoding that made values compress better.
fn filter(name: &str, stride: u16, words: &mut [u32]) -> Result<()> {
    match (name, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => bail!("there is no filter {name:?} with a stride of {stride}"),
    }
    Ok(())
}
