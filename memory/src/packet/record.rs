//! What goes into a record, and how it is read back.

#![forbid(unsafe_code)]

use bytemuck::Pod;

use super::MalformedPacket;

/// What a record is made from: a `&T` or `&[T]` whose `T` is [`Pod`], a `&str`, or a pair of
/// payloads, which are stored one after the other.
///
/// A type with padding is not `Pod`, so no uninitialised byte can reach the wire:
///
/// ```compile_fail,E0277
/// #[derive(Clone, Copy)]
/// #[repr(C)]
/// struct Padded(u8, u32);
///
/// bevy_frame_memory::Packet::with_capacity(64).push(&Padded(1, 2));
/// ```
pub trait Payload: sealed::Bytes {}

impl<P: sealed::Bytes> Payload for P {}

mod sealed {
    pub trait Bytes {
        /// Saturates.
        fn size(&self) -> usize;

        /// `out` has that size.
        fn copy_to(&self, out: &mut [u8]);
    }
}
use sealed::Bytes;

/// The fields of a `Pod` cannot be found, so they cannot be swapped on a big-endian machine.
#[inline(always)]
fn require_little_endian<T>() {
    const {
        assert!(
            cfg!(target_endian = "little") || align_of::<T>() == 1,
            "on a big-endian target, records must be made of bytes"
        );
    }
}

impl<T: Pod> Bytes for &[T] {
    #[inline]
    fn size(&self) -> usize {
        size_of_val(*self)
    }

    #[inline]
    fn copy_to(&self, out: &mut [u8]) {
        require_little_endian::<T>();
        if size_of::<T>() > 0 {
            out.copy_from_slice(bytemuck::cast_slice(self));
        }
    }
}

impl<T: Pod> Bytes for &T {
    #[inline]
    fn size(&self) -> usize {
        size_of::<T>()
    }

    #[inline]
    fn copy_to(&self, out: &mut [u8]) {
        require_little_endian::<T>();
        out.copy_from_slice(bytemuck::bytes_of(*self));
    }
}

impl Bytes for &str {
    #[inline]
    fn size(&self) -> usize {
        self.len()
    }

    #[inline]
    fn copy_to(&self, out: &mut [u8]) {
        out.copy_from_slice(self.as_bytes());
    }
}

impl<A: Bytes, B: Bytes> Bytes for (A, B) {
    #[inline]
    fn size(&self) -> usize {
        self.0.size().saturating_add(self.1.size())
    }

    #[inline]
    fn copy_to(&self, out: &mut [u8]) {
        let (first, second) = out.split_at_mut(self.0.size());
        self.0.copy_to(first);
        self.1.copy_to(second);
    }
}

/// The bytes of one record. They may be at any alignment, so values are copied out of them.
///
/// ```
/// let mut packet = bevy_frame_memory::Packet::with_capacity(64);
/// packet.push((&7_u8, &[1.5_f32, 2.5]));
///
/// let (kind, rest) = packet.get(0).unwrap().split::<u8>()?;
/// assert_eq!((kind, rest.read::<[f32; 2]>()?), (7, [1.5, 2.5]));
/// assert_eq!(rest.items::<f32>()?.sum::<f32>(), 4.0);
/// # Ok::<(), bevy_frame_memory::MalformedPacket>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record<'a>(pub(super) &'a [u8]);

impl<'a> Record<'a> {
    /// The bytes themselves.
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    /// The record as one `T`, or an error if its size is any other.
    #[inline]
    pub fn read<T: Pod>(self) -> Result<T, MalformedPacket> {
        match self.split()? {
            (value, Self([])) => Ok(value),
            _ => Err(self.wrong_size::<T>()),
        }
    }

    /// The `T` that the record begins with and the rest of it, or an error if it is too short.
    #[inline]
    pub fn split<T: Pod>(self) -> Result<(T, Self), MalformedPacket> {
        require_little_endian::<T>();
        let (head, rest) = self.0.split_at_checked(size_of::<T>()).ok_or(self.wrong_size::<T>())?;
        Ok((bytemuck::pod_read_unaligned(head), Self(rest)))
    }

    /// The record as a run of `T`s, or an error if bytes would be left over. A type of no size is
    /// refused when the program is built.
    #[inline]
    pub fn items<T: Pod>(
        self,
    ) -> Result<impl ExactSizeIterator<Item = T> + DoubleEndedIterator + Clone, MalformedPacket>
    {
        const { assert!(size_of::<T>() > 0, "values of no size cannot be counted") };
        require_little_endian::<T>();
        let items = self.0.chunks_exact(size_of::<T>());
        match items.remainder() {
            [] => Ok(items.map(bytemuck::pod_read_unaligned)),
            _ => Err(self.wrong_size::<T>()),
        }
    }

    /// The record as text, or an error if it is not UTF-8.
    pub fn text(self) -> Result<&'a str, MalformedPacket> {
        str::from_utf8(self.0).map_err(MalformedPacket::NotText)
    }

    fn wrong_size<T>(self) -> MalformedPacket {
        MalformedPacket::RecordSize { record: self.0.len(), value: size_of::<T>() }
    }
}
