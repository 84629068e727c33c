//! Appending from several threads.
//!
//! Invariant: while a writer lives, the buffer is reached only through it, and each append touches
//! only the slot that it claimed. It fills that before it returns, and runs no code of the caller's.

use std::{fmt, marker::PhantomData, ptr::NonNull, slice};

use super::{Payload, fill::SharedFill};
use crate::{OutOfMemory, error::OrPanic};

/// Appends to a [`Packet`](crate::Packet) from any number of threads. The order of their records is not fixed.
///
/// ```
/// let mut packet = bevy_frame_memory::Packet::with_capacity(1200);
/// let writer = packet.writer();
/// rayon::join(|| writer.push("left"), || writer.push("right"));
/// assert_eq!(packet.len(), 2);
/// ```
///
/// The packet cannot be read meanwhile:
///
/// ```compile_fail,E0502
/// let mut packet = bevy_frame_memory::Packet::with_capacity(1200);
/// let writer = packet.writer();
/// packet.get(0);
/// writer.push("late");
/// ```
#[derive(Clone, Copy)]
pub struct PacketWriter<'p> {
    buffer: NonNull<[u8]>,
    fill: &'p SharedFill,
    _buffer: PhantomData<&'p mut [u8]>,
}

// SAFETY: the bytes are plain, and `fill` gives each to one caller.
unsafe impl Send for PacketWriter<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for PacketWriter<'_> {}

impl<'p> PacketWriter<'p> {
    /// `fill` is the buffer's.
    pub(super) fn new(buffer: &'p mut [u8], fill: &'p mut SharedFill) -> Self {
        assert!(buffer.len() <= usize::from(u16::MAX) && fill.get().used() <= buffer.len());
        Self { buffer: buffer.into(), fill, _buffer: PhantomData }
    }

    /// Appends a record, as [`Packet::push`](crate::Packet::push) does, and returns its index.
    #[inline]
    #[track_caller]
    pub fn push(&self, payload: impl Payload) -> usize {
        self.try_push(payload).or_panic()
    }

    /// [`Self::push`], returning an error if the record does not fit.
    #[inline]
    pub fn try_push(&self, payload: impl Payload) -> Result<usize, OutOfMemory> {
        let slot = self.fill.claim(payload.size(), self.buffer.len())?;
        // SAFETY: both ranges are in the buffer, apart, and were claimed by this call alone.
        let [record, entry] = [&slot.record, &slot.entry].map(|range| unsafe {
            slice::from_raw_parts_mut(self.buffer.cast().add(range.start).as_ptr(), range.len())
        });
        payload.copy_to(record);
        entry.copy_from_slice(&slot.end());
        Ok(slot.index)
    }
}

impl fmt::Debug for PacketWriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PacketWriter").finish_non_exhaustive()
    }
}
