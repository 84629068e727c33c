//! The binary chunk of a file, with the views and accessors that describe it.

use serde_json::{Value, json};

/// A number that an accessor can hold.
pub trait Component: Copy {
    /// glTF's `componentType`.
    const TYPE: u32;

    /// Its little-endian bytes.
    fn bytes(self) -> impl IntoIterator<Item = u8>;
}

impl Component for u8 {
    const TYPE: u32 = 5121;

    fn bytes(self) -> impl IntoIterator<Item = u8> {
        self.to_le_bytes()
    }
}

impl Component for u16 {
    const TYPE: u32 = 5123;

    fn bytes(self) -> impl IntoIterator<Item = u8> {
        self.to_le_bytes()
    }
}

impl Component for f32 {
    const TYPE: u32 = 5126;

    fn bytes(self) -> impl IntoIterator<Item = u8> {
        self.to_le_bytes()
    }
}

/// What an accessor is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// A vertex attribute, read as it is.
    Attribute,
    /// A vertex attribute of integers that stand for 0 to 1.
    NormalisedAttribute,
    /// The corners of triangles.
    Indices,
    /// Inverse bind matrices.
    Matrices,
    /// The times or values of a channel.
    Keys,
}

/// Bytes, and the JSON that describes them.
#[derive(Default)]
pub struct Buffer {
    /// The binary chunk, always a multiple of four bytes long.
    pub bytes: Vec<u8>,
    /// glTF's `bufferViews`.
    pub views: Vec<Value>,
    /// glTF's `accessors`.
    pub accessors: Vec<Value>,
    last_usage: Option<Usage>,
}

impl Buffer {
    /// Appends elements of `N` components each, and returns the index of their accessor.
    pub fn push<T: Component, const N: usize>(
        &mut self,
        usage: Usage,
        elements: impl IntoIterator<Item = [T; N]>,
    ) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(elements.into_iter().flatten().flat_map(T::bytes));
        let count = (self.bytes.len() - start) / size_of::<[T; N]>();
        let offset = self.cover(usage, start);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);

        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let mut accessor = json!({
            "bufferView": self.views.len() - 1,
            "byteOffset": offset,
            "componentType": T::TYPE,
            "count": count,
            "type": kind,
        });
        if usage == Usage::NormalisedAttribute {
            accessor["normalized"] = true.into();
        }
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }

    /// As [`Self::push`], with the bounds that glTF requires of positions and of times.
    pub fn push_bounded<const N: usize>(&mut self, usage: Usage, elements: &[[f32; N]]) -> usize {
        let index = self.push(usage, elements.iter().copied());
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let bound = |axis| elements.iter().map(|element| element[axis]).reduce(pick);
            self.accessors[index][key] = (0..N).map(bound).collect();
        }
        index
    }

    /// Makes the last view cover the bytes from `start` on, and returns their offset within it.
    fn cover(&mut self, usage: Usage, start: usize) -> usize {
        let target = match usage {
            Usage::Attribute | Usage::NormalisedAttribute => Some(34962),
            Usage::Indices => Some(34963),
            Usage::Matrices | Usage::Keys => None,
        };
        // A view for each of the hundreds of channels would only swell the JSON.
        let shared = self.views.pop_if(|_| usage == Usage::Keys && self.last_usage == Some(usage));
        self.last_usage = Some(usage);
        let first =
            shared.and_then(|view| view["byteOffset"].as_u64()).map_or(start, |at| at as usize);
        let length = self.bytes.len() - first;
        let mut view = json!({ "buffer": 0, "byteOffset": first, "byteLength": length });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.views.push(view);
        start - first
    }
}
