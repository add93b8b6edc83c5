//! Typed lists of numbers inside glTF's buffers.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail, ensure};
use glam::DVec3;

use super::container::Gltf;
use super::schema::{self, Attributes, item};
use crate::import::scalar::Scalar;

/// A list whose bounds have been checked. Elements are decoded on demand, and nothing is copied.
pub struct Accessor<'a> {
    /// How many elements it has.
    pub count: usize,
    scalar: Scalar,
    /// How many numbers each has.
    pub components: usize,
    /// The stored value that stands for 1, if the list is normalized.
    unit: Option<f64>,
    /// With none, the elements are zero.
    dense: Option<Elements<'a>>,
    /// Elements that replace dense ones, by rising index.
    sparse: Vec<(usize, &'a [u8])>,
}

impl<'a> Accessor<'a> {
    /// Opens an accessor whose elements must have one of these numbers of components.
    pub fn open(gltf: &'a Gltf, index: usize, components: RangeInclusive<usize>) -> Result<Self> {
        let source = item(&gltf.document.accessors, index, "accessor")?;
        Self::new(gltf, source, components).with_context(|| format!("accessor {index}"))
    }

    /// Opens an attribute, if it is there. It must have at least `count` elements.
    pub fn attribute(
        gltf: &'a Gltf,
        attributes: &Attributes,
        name: &str,
        components: RangeInclusive<usize>,
        count: usize,
    ) -> Result<Option<Self>> {
        let Some(&index) = attributes.get(name) else {
            return Ok(None);
        };
        let accessor = Self::open(gltf, index, components).context(name.to_owned())?;
        ensure!(
            accessor.count >= count,
            "{name} has {} values where {count} are needed",
            accessor.count
        );
        Ok(Some(accessor))
    }

    fn new(
        gltf: &'a Gltf,
        source: &schema::Accessor,
        allowed: RangeInclusive<usize>,
    ) -> Result<Self> {
        let components = match source.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 0,
        };
        ensure!(allowed.contains(&components), "its type {:?} does not fit its use", source.shape);
        let scalar = scalar(source.component_type)?;
        let size = components * scalar.size();
        let dense = source
            .buffer_view
            .map(|view| Elements::new(gltf, view, source.byte_offset, size, source.count))
            .transpose()?;

        let mut sparse = Vec::new();
        if let Some(schema::Sparse { count, indices, values }) = &source.sparse {
            let index_type = self::scalar(indices.component_type)?;
            let indices = Elements::new(
                gltf,
                indices.buffer_view,
                indices.byte_offset,
                index_type.size(),
                *count,
            )?;
            let values = Elements::new(gltf, values.buffer_view, values.byte_offset, size, *count)?;
            let pair = |at| (index_type.read(indices.get(at)) as usize, values.get(at));
            sparse = (0..*count as usize).map(pair).collect();
            sparse.sort_by_key(|&(index, _)| index);
        }
        Ok(Self {
            count: source.count as usize,
            scalar,
            components,
            unit: source.normalized.then_some(scalar.unit()),
            dense,
            sparse,
        })
    }

    /// The first `N` components of an element, which must be below `count`.
    #[inline]
    pub fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        debug_assert!(N <= self.components);
        let bytes = match (self.sparse.binary_search_by_key(&index, |&(at, _)| at), &self.dense) {
            (Ok(found), _) => self.sparse[found].1,
            (_, Some(dense)) => dense.get(index),
            (_, None) => return [0.0; N],
        };
        let mut values = [0.0; N];
        for (component, value) in values.iter_mut().enumerate() {
            *value = self.scalar.read(&bytes[component * self.scalar.size()..]);
        }
        match self.unit {
            Some(unit) => values.map(|value| (value / unit).max(-1.0)),
            None => values,
        }
    }

    /// The first three components of an element.
    #[inline]
    pub fn vector(&self, index: usize) -> DVec3 {
        self.get(index).into()
    }

    /// Whether its last `count` elements, and all the rest of their buffer, are zero bytes.
    pub fn ends_in_zeros(&self, count: usize) -> bool {
        let (Some(dense), Some(first)) = (&self.dense, self.count.checked_sub(count)) else {
            return false;
        };
        count > 0
            && self.sparse.is_empty()
            && !dense.was_compressed
            && dense.get(first).iter().all(|&byte| byte == 0)
    }

    /// Whether any bytes lie behind it. If not, it is all zeros, however many it claims.
    pub fn has_data(&self) -> bool {
        self.dense.is_some() || !self.sparse.is_empty()
    }
}

/// Evenly spaced elements that all lie inside their buffer view.
struct Elements<'a> {
    /// From the first element to the end of the buffer.
    bytes: &'a [u8],
    stride: usize,
    was_compressed: bool,
}

impl<'a> Elements<'a> {
    fn new(gltf: &'a Gltf, view: usize, offset: usize, size: usize, count: u32) -> Result<Self> {
        let (bytes, stride) = gltf.view(view)?;
        let stride = stride.unwrap_or(size);
        let bytes = bytes.get(offset..).unwrap_or_default();
        let needed =
            count.checked_sub(1).map_or(0, |last| u64::from(last) * stride as u64 + size as u64);
        ensure!(
            needed <= bytes.len() as u64,
            "its {count} elements need {needed} bytes, and buffer view {view} holds {}",
            bytes.len()
        );
        let onward = gltf.view_onward(view)?.and_then(|bytes| bytes.get(offset..));
        Ok(Self { bytes: onward.unwrap_or(bytes), stride, was_compressed: onward.is_none() })
    }

    #[inline]
    fn get(&self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..]
    }
}

/// The codes are OpenGL's.
fn scalar(code: u32) -> Result<Scalar> {
    Ok(match code {
        5120 => Scalar::I8,
        5121 => Scalar::U8,
        5122 => Scalar::I16,
        5123 => Scalar::U16,
        5125 => Scalar::U32,
        5126 => Scalar::F32,
        _ => bail!("{code} is not a component type"),
    })
}
