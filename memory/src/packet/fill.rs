//! Where the next record goes, as arithmetic alone.

#[cfg(not(loom))]
use std::sync::atomic::AtomicU32;
use std::{ops::Range, sync::atomic::Ordering::Relaxed};

#[cfg(loom)]
use loom::sync::atomic::AtomicU32;

use super::wire::{WORD, Word};
use crate::{OutOfMemory, Shortage};

/// How far a buffer is filled from each end. The buffer is shorter than `u16::MAX`.
#[derive(Clone, Copy, Default)]
pub(super) struct Fill {
    /// The bytes of the records, from the front.
    pub bytes: u16,
    /// The entries of the table, from the back.
    pub entries: u16,
}

/// The place of one new record. Both its ranges are in the buffer, and were free.
pub(super) struct Slot {
    pub index: usize,
    pub record: Range<usize>,
    pub entry: Range<usize>,
    pub after: Fill,
}

impl Slot {
    /// The table entry: where the record ends.
    #[inline]
    pub fn end(&self) -> Word {
        self.after.bytes.to_le_bytes()
    }
}

/// Where the table entry of record `index` is, in a buffer of `room` bytes.
#[inline]
pub(super) fn entry(room: usize, index: usize) -> Range<usize> {
    let end = room - index * WORD;
    end - WORD..end
}

impl Fill {
    #[inline]
    pub fn used(self) -> usize {
        usize::from(self.bytes) + usize::from(self.entries) * WORD
    }

    /// The place of a record of `len` bytes, in a buffer of `room` bytes.
    #[inline]
    pub fn place(self, len: usize, room: usize) -> Result<Slot, OutOfMemory> {
        let requested = len.saturating_add(WORD);
        if requested > room - self.used() {
            // The error counts as the capacity does, with the wire form's header.
            return Err(out_of_memory(requested, WORD + self.used(), Shortage::Limit(WORD + room)));
        }
        let (start, index) = (usize::from(self.bytes), usize::from(self.entries));
        let after = Self { bytes: (start + len) as u16, entries: self.entries + 1 };
        Ok(Slot { index, record: start..start + len, entry: entry(room, index), after })
    }

    #[inline]
    fn pack(self) -> u32 {
        u32::from(self.entries) << 16 | u32::from(self.bytes)
    }

    #[inline]
    fn unpack(word: u32) -> Self {
        Self { bytes: word as u16, entries: (word >> 16) as u16 }
    }
}

pub(super) fn out_of_memory(requested: usize, used: usize, shortage: Shortage) -> OutOfMemory {
    OutOfMemory {
        requested,
        used,
        shortage,
        allocator: "the packet",
        setting: "Packet::with_capacity",
    }
}

/// Both ends in one word, so that a thread claims its bytes and its entry in one step.
///
/// It orders no other memory: records are read only once every writer's borrow has ended.
pub(super) struct SharedFill(AtomicU32);

impl SharedFill {
    pub fn new(fill: Fill) -> Self {
        Self(AtomicU32::new(fill.pack()))
    }

    #[inline]
    pub fn get(&self) -> Fill {
        Fill::unpack(self.0.load(Relaxed))
    }

    #[inline]
    pub fn set(&mut self, fill: Fill) {
        self.0.store(fill.pack(), Relaxed);
    }

    /// [`Fill::place`], giving each slot to one caller.
    #[inline]
    pub fn claim(&self, len: usize, room: usize) -> Result<Slot, OutOfMemory> {
        let mut fill = self.get();
        loop {
            let slot = fill.place(len, room)?;
            match self.0.compare_exchange_weak(fill.pack(), slot.after.pack(), Relaxed, Relaxed) {
                Ok(_) => return Ok(slot),
                Err(moved) => fill = Fill::unpack(moved),
            }
        }
    }
}
