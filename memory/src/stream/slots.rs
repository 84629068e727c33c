//! What each handle refers to.

use std::collections::TryReserveError;

use super::{End, Segment, segment::Id};

pub(super) struct Slot {
    pub id: Id,
    pub end: End,
    pub content: Content,
}

pub(super) enum Content {
    /// In the block, unless it is empty.
    Ready,
    Loading,
    /// Unloaded, but its load may still be writing.
    Cancelled,
    #[cfg(feature = "mmap")]
    Mapped(super::mapped::Mapping),
}

impl Content {
    /// The bytes of a segment that the block does not show: an empty or a mapped one.
    #[inline]
    pub fn bytes_outside(&self) -> Option<&[u8]> {
        match self {
            Self::Ready => Some(&[]),
            Self::Loading | Self::Cancelled => None,
            #[cfg(feature = "mmap")]
            Self::Mapped(mapping) => Some(mapping.bytes()),
        }
    }

    #[inline]
    pub fn bytes_outside_mut(&mut self) -> Option<&mut [u8]> {
        match self {
            Self::Ready => Some(&mut []),
            Self::Loading | Self::Cancelled => None,
            #[cfg(feature = "mmap")]
            Self::Mapped(mapping) => mapping.bytes_mut(),
        }
    }
}

#[derive(Default)]
pub(super) struct Slots {
    slots: Vec<Option<Slot>>,
    vacant: Vec<usize>,
}

impl Slots {
    /// The index that the next insertion will have.
    pub fn next_index(&self) -> usize {
        self.vacant.last().copied().unwrap_or(self.slots.len())
    }

    /// Makes room for the next insertion, and for every removal, so that unloading never allocates.
    pub fn try_reserve(&mut self) -> Result<(), TryReserveError> {
        if self.vacant.is_empty() {
            self.slots.try_reserve(1)?;
            self.vacant.try_reserve(self.slots.capacity())?;
        }
        Ok(())
    }

    /// Call [`Self::try_reserve`] first.
    pub fn insert<T: ?Sized>(&mut self, id: Id, end: End, content: Content) -> Segment<T> {
        let index = self.next_index();
        if self.vacant.pop().is_none() {
            self.slots.push(None);
        }
        self.slots[index] = Some(Slot { id, end, content });
        Segment::new(index, id)
    }

    pub fn remove(&mut self, index: usize) {
        if self.slots[index].take().is_some() {
            self.vacant.push(index);
        }
    }

    /// One more than the highest index so far.
    pub fn bound(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn at(&self, index: usize) -> Option<&Slot> {
        self.slots.get(index)?.as_ref()
    }

    #[inline]
    pub fn get<T: ?Sized>(&self, segment: Segment<T>) -> Option<&Content> {
        self.at(segment.slot).filter(|slot| slot.id == segment.id).map(|slot| &slot.content)
    }

    #[inline]
    pub fn get_mut<T: ?Sized>(&mut self, segment: Segment<T>) -> Option<&mut Content> {
        let slot = self.slots.get_mut(segment.slot)?.as_mut()?;
        (slot.id == segment.id).then_some(&mut slot.content)
    }
}
