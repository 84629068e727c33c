//! Turns the typed ranges that glTF calls accessors into floats.

use glam::Vec3;

use super::{
    buffers::Buffers,
    error::{Fault, Within, excerpt, lookup, slice},
    extensions::refuse_required,
    schema::{Accessor, Document, Sparse, Whole},
};

/// The accessors of one model.
pub struct Accessors<'a> {
    document: &'a Document<'a>,
    pub buffers: Buffers<'a>,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document<'a>, buffers: Buffers<'a>) -> Self {
        Self { document, buffers }
    }

    /// How many elements an accessor claims to have.
    pub fn count(&self, index: Whole) -> Result<usize, Fault> {
        Ok(self.get(index)?.count.0)
    }

    /// Whether an accessor's elements are of `N` numbers.
    #[cfg(feature = "viewer")]
    pub fn has_width<const N: usize>(&self, index: Whole) -> bool {
        self.get(index).is_ok_and(|accessor| accessor.shape == const { shape_name(N) })
    }

    /// The first `count` elements, each of `N` finite numbers.
    ///
    /// The caller limits `count`: an accessor with no view claims any number of zeros for free.
    pub fn read<const N: usize>(&self, index: Whole, count: usize) -> Result<Vec<[f32; N]>, Fault> {
        self.read_elements(self.get(index)?, count).within("accessor", index.0)
    }

    /// The lowest and highest corners of an accessor of points, if the file states both.
    pub fn bounds(&self, index: Whole) -> Result<Option<[Vec3; 2]>, Fault> {
        let accessor = self.get(index)?;
        let corner = |stated: &Option<Vec<Option<f32>>>| {
            let &[Some(x), Some(y), Some(z)] = stated.as_deref()? else { return None };
            // Bounds are stated in stored units, before normalisation.
            let format = Format::of(accessor).ok()?;
            Some(Vec3::new(x, y, z).map(|n| format.scale(n))).filter(|corner| corner.is_finite())
        };
        Ok(corner(&accessor.min).zip(corner(&accessor.max)).map(|(a, b)| [a.min(b), a.max(b)]))
    }

    fn get(&self, index: Whole) -> Result<&'a Accessor, Fault> {
        lookup(&self.document.accessors, "accessor", index.0)
    }

    fn read_elements<const N: usize>(
        &self,
        accessor: &Accessor,
        count: usize,
    ) -> Result<Vec<[f32; N]>, Fault> {
        refuse_required(&accessor.extensions.unknown)?;
        let expected = const { shape_name(N) };
        if accessor.shape != expected {
            return Err(Fault::Shape { expected, found: excerpt(&accessor.shape) });
        }
        if accessor.count.0 < count {
            return Err(Fault::TooFewElements { needed: count, present: accessor.count.0 });
        }

        let format = Format::of(accessor)?;
        let mut elements = match accessor.buffer_view {
            Some(view) => self
                .split(view, accessor.byte_offset, N * format.component.size(), count)?
                .map(|bytes| format.decode(bytes))
                .collect(),
            None => vec![[0.0; N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, format, accessor.count.0, &mut elements)?;
        }
        if !elements.as_flattened().iter().all(|number| number.is_finite()) {
            return Err(Fault::NotFinite);
        }
        Ok(elements)
    }

    /// Writes sparse values over `elements`, which are the first of the accessor's `total`.
    fn substitute<const N: usize>(
        &self,
        Sparse { count, indices, values }: &Sparse,
        format: Format,
        total: usize,
        elements: &mut [[f32; N]],
    ) -> Result<(), Fault> {
        let index_size = match Component::from_code(indices.component_type)? {
            unsigned @ (Component::U8 | Component::U16 | Component::U32) => unsigned.size(),
            _ => return Err(Fault::ComponentType(indices.component_type.0)),
        };
        let value_size = N * format.component.size();
        let indices = self.split(indices.buffer_view, indices.byte_offset, index_size, count.0)?;
        let values = self.split(values.buffer_view, values.byte_offset, value_size, count.0)?;

        let mut lowest_allowed = 0;
        for (index, value) in indices.zip(values) {
            let index = little_endian(index) as usize;
            if !(lowest_allowed..total).contains(&index) {
                return Err(Fault::SparseIndices);
            }
            let Some(element) = elements.get_mut(index) else { break };
            *element = format.decode(value);
            lowest_allowed = index + 1;
        }
        Ok(())
    }

    /// The bytes of `count` elements of a view, `size` of them each.
    fn split(
        &self,
        view: Whole,
        offset: Whole,
        size: usize,
        count: usize,
    ) -> Result<impl Iterator<Item = &[u8]>, Fault> {
        let view = self.buffers.view(view.0)?;
        let stride = view.stride.unwrap_or(size);
        if stride < size {
            return Err(Fault::Stride { size, stride });
        }
        // The last element need not be followed by its padding.
        let len = count.saturating_mul(stride).saturating_sub(stride - size);
        let bytes = slice(view.bytes, "buffer view", offset.0, len)?;
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }
}

const fn shape_name(components: usize) -> &'static str {
    match components {
        1 => "SCALAR",
        2 => "VEC2",
        3 => "VEC3",
        4 => "VEC4",
        16 => "MAT4",
        _ => panic!("nothing that is read has elements of this size"),
    }
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
}

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: Whole) -> Result<Self, Fault> {
        match code.0 {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            other => Err(Fault::ComponentType(other)),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn value(self, bits: u32) -> f32 {
        match self {
            Self::I8 => f32::from(bits as i8),
            Self::I16 => f32::from(bits as i16),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
            Self::F32 => f32::from_bits(bits),
        }
    }

    /// The stored value that stands for 1, if the type can be normalised.
    fn one(self) -> Option<f32> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 | Self::F32 => None,
        }
    }
}

/// How an accessor stores each number.
#[derive(Clone, Copy)]
struct Format {
    component: Component,
    /// What to divide by, for normalised integers.
    divisor: Option<f32>,
}

impl Format {
    fn of(accessor: &Accessor) -> Result<Self, Fault> {
        let component = Component::from_code(accessor.component_type)?;
        Ok(Self { component, divisor: component.one().filter(|_| accessor.normalized) })
    }

    fn scale(self, stored: f32) -> f32 {
        // A signed type has one more value below zero than above, and it too means -1.
        self.divisor.map_or(stored, |divisor| (stored / divisor).max(-1.0))
    }

    fn decode<const N: usize>(self, bytes: &[u8]) -> [f32; N] {
        let size = self.component.size();
        std::array::from_fn(|i| {
            self.scale(self.component.value(little_endian(&bytes[i * size..][..size])))
        })
    }
}
