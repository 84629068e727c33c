//! Invariant: every entry, and the values it points to, stay in place until the list has run, and
//! those values are `Send + 'static`, so they may be dropped at any later time on any thread.

use std::{
    any::Any,
    mem,
    panic::{self, AssertUnwindSafe},
    ptr::NonNull,
    thread,
};

/// One pending destructor. It lives in the same arena as its values.
pub(crate) struct DropEntry {
    older: Option<NonNull<DropEntry>>,
    values: NonNull<u8>,
    len: usize,
    /// Drops the values in order, and counts each off first, so that it can go on after a panic.
    drop_values: unsafe fn(&mut DropEntry),
}

/// Destructors that have yet to run, newest first. Forgetting it only leaks.
#[derive(Default)]
pub(crate) struct DropList {
    /// The newest entry and the oldest.
    ends: Option<(NonNull<DropEntry>, NonNull<DropEntry>)>,
}

// SAFETY: the list owns its entries, and their values are `Send`.
unsafe impl Send for DropList {}

impl DropList {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ends.is_none()
    }

    /// # Safety
    /// `entry` must be unused memory for a `DropEntry` and `values` initialised. Both must stay in
    /// place until the list runs, and by then nothing else may use or have dropped the values.
    #[inline]
    pub unsafe fn push<T: Send + 'static>(
        &mut self,
        entry: NonNull<DropEntry>,
        values: NonNull<[T]>,
    ) {
        unsafe fn drop_values<T>(entry: &mut DropEntry) {
            while entry.len > 0 {
                let value = entry.values.cast::<T>();
                // SAFETY: `push` was given these values as `T`s, and this one has not been dropped.
                unsafe {
                    (entry.values, entry.len) = (value.add(1).cast(), entry.len - 1);
                    value.drop_in_place();
                }
            }
        }
        let record = DropEntry {
            older: None,
            values: values.cast(),
            len: values.len(),
            drop_values: drop_values::<T>,
        };
        // SAFETY: the caller gives us the entry's memory.
        unsafe { entry.write(record) };
        self.push_all(Self { ends: Some((entry, entry)) });
    }

    /// Puts `newer`'s destructors before this list's.
    #[inline]
    pub fn push_all(&mut self, newer: Self) {
        let Some((newest, mut oldest)) = newer.ends else { return };
        if let Some((our_newest, our_oldest)) = self.ends {
            // SAFETY: the list owns its entries, which are still in place.
            unsafe { oldest.as_mut().older = Some(our_newest) };
            oldest = our_oldest;
        }
        self.ends = Some((newest, oldest));
    }

    /// Runs every destructor, even if some panic. The first panic is held back, so that the caller
    /// can put its memory in order first.
    pub fn run(self) -> HeldPanic {
        let mut first = None;
        let mut next = self.ends.map(|(newest, _)| newest);
        while next.is_some() {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
                while let Some(mut entry) = next {
                    // SAFETY: the list owns its entries, which stay in place until now.
                    let entry = unsafe { entry.as_mut() };
                    // SAFETY: `push` made this function for this entry's values.
                    unsafe { (entry.drop_values)(entry) };
                    next = entry.older;
                }
            }));
            match first {
                None => first = outcome.err(),
                // Dropping a later panic's payload could panic again.
                Some(_) => mem::forget(outcome),
            }
        }
        HeldPanic(first)
    }
}

/// The panic of a destructor, if there was one.
#[must_use]
pub(crate) struct HeldPanic(Option<Box<dyn Any + Send>>);

impl HeldPanic {
    /// Lets the panic go on, unless the thread is already unwinding, when it would abort the process.
    pub fn resume(self) {
        if let Some(payload) = self.0
            && !thread::panicking()
        {
            panic::resume_unwind(payload);
        }
    }
}
