//! Vertex attributes and indices, as floats.

use super::{
    error::{Result, fault, within},
    file::File,
    schema::Place,
};

type ReadNumber = fn(&[u8]) -> f32;

impl File<'_> {
    /// How many elements an accessor claims to have.
    pub fn count(&self, accessor: usize) -> Result<usize> {
        within(&self.document.accessors, "accessor", accessor, |accessor| Ok(accessor.count))
    }

    /// An accessor's `count` elements. Components that it lacks, such as alpha, are 1.
    pub fn read<const N: usize>(&self, accessor: usize, count: usize) -> Result<Vec<[f32; N]>> {
        within(&self.document.accessors, "accessor", accessor, |accessor| {
            let width = ["SCALAR", "VEC2", "VEC3", "VEC4"]
                .iter()
                .position(|shape| *shape == accessor.shape)
                .filter(|&last| last < N)
                .ok_or_else(|| fault(format!("has the unsuitable type {:?}", accessor.shape)))?
                + 1;
            if accessor.count != count {
                let present = accessor.count;
                return Err(fault(format!("has {present} elements where {count} are needed")));
            }
            let mut elements = self.numbers(accessor.place, accessor.normalized, width, count)?;
            if let Some(sparse) = &accessor.sparse {
                let changes = sparse.count.min(count);
                let component_type = accessor.place.component_type;
                let values = Place { component_type, ..sparse.values };
                let values = self.numbers(values, accessor.normalized, width, changes)?;
                for ([index], value) in
                    self.numbers(sparse.indices, false, 1, changes)?.into_iter().zip(values)
                {
                    let outside = || fault("has a sparse index that is out of range");
                    *elements.get_mut(index as usize).ok_or_else(outside)? = value;
                }
            }
            let finite = elements.as_flattened().iter().all(|number| number.is_finite());
            finite.then_some(elements).ok_or_else(|| fault("holds a NaN or an infinity"))
        })
    }

    fn numbers<const N: usize>(
        &self,
        place: Place,
        normalised: bool,
        width: usize,
        count: usize,
    ) -> Result<Vec<[f32; N]>> {
        let Some(view) = place.buffer_view else { return Ok(vec![[0.0; N]; count]) };
        // A number's bytes, the stored value that stands for 1, and how to read it.
        let (size, one, read): (usize, f32, ReadNumber) = match place.component_type {
            5120 => (1, 127.0, |b| (b[0] as i8).into()),
            5121 => (1, 255.0, |b| b[0].into()),
            5122 => (2, 32767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
            5123 => (2, 65535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
            5125 => (4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as f32),
            5126 => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]])),
            other => return Err(fault(format!("has the unknown component type {other}"))),
        };
        let scale = |n: f32| if normalised && size < 4 { (n / one).max(-1.0) } else { n };
        let (bytes, stride) = self.view(view)?;
        let elements = bytes.get(place.byte_offset..).unwrap_or_default();
        let elements: Vec<_> =
            elements
                .chunks(stride.max(width * size))
                .filter(|element| element.len() >= width * size)
                .take(count)
                .map(|element| {
                    std::array::from_fn(|i| {
                        if i < width { scale(read(&element[i * size..])) } else { 1.0 }
                    })
                })
                .collect();
        let whole = elements.len() == count;
        whole.then_some(elements).ok_or_else(|| fault("reaches past the end of its buffer view"))
    }
}
