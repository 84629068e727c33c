//! Invariant: while an arena has a handle's epoch, the handle points to a live `Send + Sync` value
//! in that arena, which only the one `FrameMut`, or else any number of `FrameRef`s, can reach.

use std::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    ptr::NonNull,
};

use super::{ArenaLabel, FrameArena, MainFrame, supply::Epoch};

/// Carries data in a [`FrameArena`] to a later system, in a component, resource, message or command.
/// Make one with [`Lane::keep`](crate::Lane::keep), and read it with [`FrameArena::get`].
///
/// It is `Copy + Send + Sync + 'static`, and harmless to hold on to: once its frame has ended, or in
/// any other arena, it gives `None`. So does the default handle. It cannot be reflected or
/// serialised; skip such fields, and they come back as the default.
pub struct FrameRef<T: ?Sized, L = MainFrame> {
    value: Option<NonNull<T>>,
    epoch: Epoch,
    /// Invariant in `T`, so that a handle cannot change the type that its value was checked as.
    marker: PhantomData<(*mut T, L)>,
}

/// The only handle to its value, through which [`FrameArena::get_mut`] can change it. Make one with
/// [`Lane::keep_unique`](crate::Lane::keep_unique). In all else it is like a [`FrameRef`].
///
/// ```
/// # let arena = bevy_frame_memory::FrameArena::default();
/// let mut path = arena.lane().keep_unique_iter([1, 2, 3]);
/// arena.get_mut(&mut path).unwrap().reverse();
/// assert_eq!(arena.get(path.share()), Some(&[3, 2, 1][..]));
/// ```
pub struct FrameMut<T: ?Sized, L = MainFrame>(FrameRef<T, L>);

// SAFETY: a handle reaches a value only if it was made by `FrameMut::new`, which needs `T: Send + Sync`.
unsafe impl<T: ?Sized, L> Send for FrameRef<T, L> {}
// SAFETY: as for `Send`.
unsafe impl<T: ?Sized, L> Sync for FrameRef<T, L> {}

impl<T: ?Sized, L> FrameMut<T, L> {
    /// # Safety
    /// `value` must stay live for as long as an arena has `epoch`, and nothing else may use it.
    #[inline]
    pub(super) unsafe fn new(value: NonNull<T>, epoch: Epoch) -> Self
    where
        T: Send + Sync + 'static,
    {
        Self(FrameRef { value: Some(value), epoch, marker: PhantomData })
    }

    /// Gives up changing the value, for a handle that can be copied.
    #[inline]
    pub fn share(self) -> FrameRef<T, L> {
        self.0
    }
}

impl<L: ArenaLabel> FrameArena<L> {
    /// The value of `handle`, or `None` if its frame has ended, or it is another arena's or the
    /// default. Each `None` is counted in [`ArenaStats::stale_lookups`](crate::ArenaStats::stale_lookups).
    #[inline]
    pub fn get<T: ?Sized>(&self, handle: FrameRef<T, L>) -> Option<&T> {
        // SAFETY: no `FrameMut` to the value is left, and borrowing the arena holds off its reset.
        self.look_up(handle).map(|value| unsafe { value.as_ref() })
    }

    /// [`Self::get`] for a unique handle.
    #[inline]
    pub fn get_unique<'a, T: ?Sized>(&'a self, handle: &'a FrameMut<T, L>) -> Option<&'a T> {
        // The result borrows the handle, so `get_mut` cannot be called while it lives.
        self.get(handle.0)
    }

    /// [`Self::get`], for changing the value. The arena is only borrowed, so systems can do this in parallel.
    #[inline]
    pub fn get_mut<'a, T: ?Sized>(&'a self, handle: &'a mut FrameMut<T, L>) -> Option<&'a mut T> {
        // SAFETY: the only handle is borrowed uniquely, and borrowing the arena holds off its reset.
        self.look_up(handle.0).map(|mut value| unsafe { value.as_mut() })
    }

    /// Whether [`Self::get`] would give a value. Asking is not counted as a stale look-up.
    #[inline]
    pub fn contains<T: ?Sized>(&self, handle: FrameRef<T, L>) -> bool {
        self.has_epoch(handle.epoch)
    }

    #[inline]
    fn look_up<T: ?Sized>(&self, handle: FrameRef<T, L>) -> Option<NonNull<T>> {
        if self.contains(handle) {
            return handle.value;
        }
        self.count_stale_lookup();
        None
    }
}

impl<T: ?Sized, L> Default for FrameRef<T, L> {
    fn default() -> Self {
        Self { value: None, epoch: Epoch::NEVER, marker: PhantomData }
    }
}

impl<T: ?Sized, L> Default for FrameMut<T, L> {
    fn default() -> Self {
        Self(FrameRef::default())
    }
}

impl<T: ?Sized, L> From<FrameMut<T, L>> for FrameRef<T, L> {
    fn from(unique: FrameMut<T, L>) -> Self {
        unique.share()
    }
}

impl<T: ?Sized, L> Clone for FrameRef<T, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized, L> Copy for FrameRef<T, L> {}

impl<T: ?Sized, L> FrameRef<T, L> {
    fn identity(&self) -> (Epoch, Option<NonNull<T>>) {
        (self.epoch, self.value)
    }
}

/// Handles are equal if they refer to the same memory in the same frame.
impl<T: ?Sized, L> PartialEq for FrameRef<T, L> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<T: ?Sized, L> Eq for FrameRef<T, L> {}

impl<T: ?Sized, L> Hash for FrameRef<T, L> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl<T: ?Sized, L> fmt::Debug for FrameRef<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FrameRef").field(&self.epoch).finish_non_exhaustive()
    }
}

impl<T: ?Sized, L> fmt::Debug for FrameMut<T, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FrameMut").field(&self.0.epoch).finish_non_exhaustive()
    }
}
