//! Handles to segments, and the types that their bytes can be seen as.

use std::{
    any::type_name,
    fmt,
    hash::{Hash, Hasher},
    hint,
    marker::PhantomData,
};

use bytemuck::Pod;

use crate::unique;

/// Names one segment, heap or moment among all that the process will ever have. Later ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(u64);

impl Id {
    /// That of a default handle.
    const NEVER: Self = Self(0);
    /// That of no handle at all.
    pub const NOBODY: Self = Self(u64::MAX);

    pub fn next() -> Self {
        Self(unique::next())
    }
}

/// A handle to a `T` in a [`StreamingHeap`](crate::StreamingHeap). It follows the data when that is
/// moved, and gives `None` once it is unloaded, or in any other heap. Its default is stale.
///
/// Handles to the same segment are equal, whatever their types.
pub struct Segment<T: ?Sized> {
    pub(super) slot: usize,
    pub(super) id: Id,
    data: PhantomData<fn(&T)>,
}

impl<T: ?Sized> Segment<T> {
    pub(super) fn new(slot: usize, id: Id) -> Self {
        Self { slot, id, data: PhantomData }
    }

    /// The same segment as another type. Looking it up gives `None` unless its size and address suit that.
    pub fn cast<U: ?Sized + SegmentData>(self) -> Segment<U> {
        Segment::new(self.slot, self.id)
    }
}

impl<T: ?Sized> Clone for Segment<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Segment<T> {}

impl<T: ?Sized> Default for Segment<T> {
    fn default() -> Self {
        Self::new(0, Id::NEVER)
    }
}

impl<T: ?Sized, U: ?Sized> PartialEq<Segment<U>> for Segment<T> {
    fn eq(&self, other: &Segment<U>) -> bool {
        self.id == other.id
    }
}

impl<T: ?Sized> Eq for Segment<T> {}

impl<T: ?Sized> Hash for Segment<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl<T: ?Sized> fmt::Debug for Segment<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Segment<{}>({})", type_name::<T>(), self.id.0)
    }
}

/// What a segment can hold: a [`Pod`] value or a slice of them, since it is moved and loaded as bytes.
pub trait SegmentData {
    /// `None` if the size or address does not suit the type.
    fn from_bytes(bytes: &[u8]) -> Option<&Self>;

    /// [`Self::from_bytes`], for writing.
    fn from_bytes_mut(bytes: &mut [u8]) -> Option<&mut Self>;
}

impl<T: Pod> SegmentData for T {
    #[inline]
    fn from_bytes(bytes: &[u8]) -> Option<&T> {
        bytemuck::try_from_bytes(bytes).ok()
    }

    #[inline]
    fn from_bytes_mut(bytes: &mut [u8]) -> Option<&mut T> {
        bytemuck::try_from_bytes_mut(bytes).ok()
    }
}

// An empty segment has no address, and so no alignment to check.
impl<T: Pod> SegmentData for [T] {
    #[inline]
    fn from_bytes(bytes: &[u8]) -> Option<&[T]> {
        if are_values::<T>(bytes) {
            return Some(bytemuck::cast_slice(bytes));
        }
        hint::cold_path();
        bytes.is_empty().then_some(&[])
    }

    #[inline]
    fn from_bytes_mut(bytes: &mut [u8]) -> Option<&mut [T]> {
        if are_values::<T>(bytes) {
            return Some(bytemuck::cast_slice_mut(bytes));
        }
        hint::cold_path();
        bytes.is_empty().then_some(&mut [])
    }
}

/// What `try_cast_slice` checks. As a plain condition, it compiles to one branch.
#[inline]
fn are_values<T>(bytes: &[u8]) -> bool {
    bytes.as_ptr().cast::<T>().is_aligned() && bytes.len().is_multiple_of(size_of::<T>())
}
