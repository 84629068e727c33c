//! A packet while it is being built.

#![forbid(unsafe_code)]

use std::{fmt, ops::Range};

use super::{
    PacketWriter, Payload, Record,
    fill::{self, Fill, SharedFill},
    wire::{self, WORD},
};
use crate::{OutOfMemory, Shortage, error::OrPanic};

/// Records of any size in one fixed buffer, such as the commands in a datagram. They grow from the
/// front, and the table of their offsets from the back.
///
/// A record keeps its index until the packet is [compacted](Self::compact) or cleared.
///
/// ```
/// use bevy_frame_memory::{Packet, PacketView};
///
/// let mut packet = Packet::with_capacity(1200);
/// let cancelled = packet.push("jump");
/// packet.push(&[1.0_f32, 2.0]);
/// packet.remove(cancelled);
///
/// let mut datagram = [0; 1200];
/// let view = PacketView::parse(packet.encode(&mut datagram))?;
/// assert_eq!(view.get(0).unwrap().read::<[f32; 2]>()?, [1.0, 2.0]);
/// # Ok::<(), bevy_frame_memory::MalformedPacket>(())
/// ```
pub struct Packet {
    /// The capacity less the wire form's count, so that whatever fits here fits there.
    buffer: Box<[u8]>,
    fill: SharedFill,
    /// A bit for each entry that the table could have.
    is_removed: Box<[u8]>,
    /// The part of `fill` that is removed records'.
    removed: Fill,
}

impl Packet {
    /// A packet whose wire form never exceeds `bytes`. That takes 2 bytes, which is also the least
    /// capacity, and 2 more for each record beside its own.
    #[track_caller]
    pub fn with_capacity(bytes: u16) -> Self {
        Self::try_with_capacity(bytes).or_panic()
    }

    /// [`Self::with_capacity`], returning an error if the system has no memory for it.
    pub fn try_with_capacity(bytes: u16) -> Result<Self, OutOfMemory> {
        let room = usize::from(bytes).saturating_sub(WORD);
        Ok(Self {
            buffer: zeroed(room)?,
            fill: SharedFill::new(Fill::default()),
            is_removed: zeroed((room / WORD).div_ceil(8))?,
            removed: Fill::default(),
        })
    }

    /// Appends a record, and returns its index.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, payload: impl Payload) -> usize {
        self.try_push(payload).or_panic()
    }

    /// [`Self::push`], returning an error if the record does not fit.
    #[inline]
    pub fn try_push(&mut self, payload: impl Payload) -> Result<usize, OutOfMemory> {
        let slot = self.fill.get().place(payload.size(), self.buffer.len())?;
        self.buffer[slot.entry.clone()].copy_from_slice(&slot.end());
        payload.copy_to(&mut self.buffer[slot.record]);
        self.fill.set(slot.after);
        Ok(slot.index)
    }

    /// Lets several threads append at once.
    pub fn writer(&mut self) -> PacketWriter<'_> {
        PacketWriter::new(&mut self.buffer, &mut self.fill)
    }

    /// The record at `index`, in constant time, unless there is none or it was removed.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Record<'_>> {
        self.holds(index).then(|| Record(&self.buffer[self.range(index)]))
    }

    /// The records that have not been removed, in order, with their indices.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (usize, Record<'_>)> + Clone {
        (0..self.entries()).filter_map(|index| Some((index, self.get(index)?)))
    }

    /// Removes a record in constant time, and returns whether there was one. Its room is not free
    /// until [`Self::compact`].
    pub fn remove(&mut self, index: usize) -> bool {
        let Some(len) = self.get(index).map(|record| record.bytes().len()) else { return false };
        self.is_removed[index / 8] |= 1 << (index % 8);
        self.removed.bytes += len as u16;
        self.removed.entries += 1;
        true
    }

    /// [Removes](Self::remove) the records that `keep` turns down.
    pub fn retain(&mut self, mut keep: impl FnMut(Record<'_>) -> bool) {
        for index in 0..self.entries() {
            if self.get(index).is_some_and(|record| !keep(record)) {
                self.remove(index);
            }
        }
    }

    /// Frees the room of removed records. The rest keep their order, and are numbered from 0 again.
    pub fn compact(&mut self) {
        if self.removed.entries == 0 {
            return;
        }
        let (mut kept, mut start) = (Fill::default(), 0);
        for index in 0..self.entries() {
            // The entry before this one may already have been rewritten.
            let end = self.end(index);
            if self.holds(index) {
                let slot = kept.place(end - start, self.buffer.len()).expect("it fitted before");
                self.buffer.copy_within(start..end, slot.record.start);
                self.buffer[slot.entry.clone()].copy_from_slice(&slot.end());
                kept = slot.after;
            }
            start = end;
        }
        self.clear();
        self.fill.set(kept);
    }

    /// Removes every record, and frees all the room.
    pub fn clear(&mut self) {
        let marked = self.entries().div_ceil(8);
        self.is_removed[..marked].fill(0);
        self.removed = Fill::default();
        self.fill.set(Fill::default());
    }

    /// The number of records that have not been removed.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries() - usize::from(self.removed.entries)
    }

    /// Whether there are no records, other than removed ones.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The most bytes that the wire form can have.
    pub fn capacity(&self) -> usize {
        WORD + self.buffer.len()
    }

    /// The size of the largest record that would fit now, or `None` if not even an empty one would.
    pub fn room(&self) -> Option<usize> {
        (self.buffer.len() - self.fill.get().used()).checked_sub(WORD)
    }

    /// The size of the wire form.
    pub fn wire_len(&self) -> usize {
        WORD + self.fill.get().used() - self.removed.used()
    }

    /// Writes the wire form at the start of `out`, and returns that part. Removed records are left
    /// out, so the receiver's indices are those that [`Self::compact`] would give.
    #[track_caller]
    pub fn encode<'o>(&self, out: &'o mut [u8]) -> &'o [u8] {
        self.try_encode(out).or_panic()
    }

    /// [`Self::encode`], returning an error if `out` is shorter than [`Self::wire_len`].
    pub fn try_encode<'o>(&self, out: &'o mut [u8]) -> Result<&'o [u8], OutOfMemory> {
        let error = fill::out_of_memory(self.wire_len(), 0, Shortage::Limit(out.len()));
        let out =
            out.get_mut(..self.wire_len()).ok_or(OutOfMemory { setting: "out.len()", ..error })?;
        if self.removed.entries == 0 {
            let Fill { bytes, entries } = self.fill.get();
            let table = &self.buffer[self.buffer.len() - usize::from(entries) * WORD..];
            wire::encode_joined(
                table.as_chunks().0.iter().rev(),
                &self.buffer[..bytes.into()],
                out,
            );
        } else {
            wire::encode(self.len(), self.iter().map(|(_, record)| record), out);
        }
        Ok(out)
    }

    #[inline]
    fn entries(&self) -> usize {
        self.fill.get().entries.into()
    }

    #[inline]
    fn holds(&self, index: usize) -> bool {
        index < self.entries() && self.is_removed[index / 8] & (1 << (index % 8)) == 0
    }

    #[inline]
    fn end(&self, index: usize) -> usize {
        let entry = fill::entry(self.buffer.len(), index).start;
        wire::value([self.buffer[entry], self.buffer[entry + 1]])
    }

    #[inline]
    fn range(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.end(before))..self.end(index)
    }
}

fn zeroed(len: usize) -> Result<Box<[u8]>, OutOfMemory> {
    bytemuck::try_zeroed_slice_box(len).map_err(|()| fill::out_of_memory(len, 0, Shortage::System))
}

impl fmt::Debug for Packet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
