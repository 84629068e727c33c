//! A [`User`] in one word, which a lane can pass in a register and a thread can publish.
//!
//! Invariant: the pointer came from a `&'static Location`, or from a `&'static &'static str` and has [`SYSTEM`] added.

use std::{
    panic::Location,
    ptr,
    sync::atomic::{
        AtomicPtr,
        Ordering::{Acquire, Relaxed, Release},
    },
};

use super::User;

/// Both kinds of reference are aligned, which leaves this bit free.
const SYSTEM: usize = 1;
const _: () = assert!(align_of::<Location<'_>>() > SYSTEM && align_of::<&str>() > SYSTEM);

/// Two payers can differ and still be one [`User`], if the program has two copies of a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Payer(*const ());

// SAFETY: it is a shared reference to a `Sync` value that lasts for ever.
unsafe impl Send for Payer {}
// SAFETY: as for `Send`.
unsafe impl Sync for Payer {}

impl Payer {
    #[inline(always)]
    #[track_caller]
    pub fn caller() -> Self {
        Self(ptr::from_ref::<Location<'static>>(Location::caller()).cast())
    }

    #[cfg_attr(not(feature = "bevy"), expect(dead_code))]
    pub fn system(name: &'static &'static str) -> Self {
        Self(ptr::from_ref(name).cast::<()>().map_addr(|address| address | SYSTEM))
    }

    pub fn user(self) -> User {
        let untagged = self.0.map_addr(|address| address & !SYSTEM);
        // SAFETY: by the invariant, this is the reference that the payer was made from.
        unsafe {
            if untagged == self.0 {
                User::CallSite(&*untagged.cast::<Location<'static>>())
            } else {
                User::System(*untagged.cast::<&'static str>())
            }
        }
    }

    #[inline]
    pub fn hash(self) -> u64 {
        (self.0.addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26)
    }
}

/// A place for a [`Payer`] that other threads may read.
#[derive(Default)]
pub(crate) struct SharedPayer(AtomicPtr<()>);

impl SharedPayer {
    #[inline(always)]
    pub fn is(&self, payer: Payer) -> bool {
        self.0.load(Relaxed).cast_const() == payer.0
    }

    #[inline(always)]
    pub fn set(&self, payer: Payer) {
        self.0.store(payer.0.cast_mut(), Release);
    }

    #[inline]
    pub fn get(&self) -> Option<Payer> {
        Some(Payer(self.0.load(Acquire))).filter(|payer| !payer.0.is_null())
    }
}
