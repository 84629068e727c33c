//! Names that last for ever, as Tracy needs, and that no two living allocators share.
//!
//! A shared name would let one allocator discard the other's memory. Names are used again, so they take
//! only as much memory as the most allocators that have lived at once.

use std::{
    ffi::{CStr, CString},
    ops::Deref,
    sync::{
        Mutex,
        atomic::{
            AtomicBool,
            Ordering::{Acquire, Release},
        },
    },
};

use crate::sync::lock;

pub(super) struct Names<T: 'static>(Mutex<Vec<&'static Entry<T>>>);

struct Entry<T> {
    path: String,
    taken: AtomicBool,
    names: T,
}

pub(super) struct Lease<T: 'static>(&'static Entry<T>);

impl<T> Names<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// The first of `path`, `path #2` and so on that is free. `make` is called if it is new.
    pub fn lease(&self, path: String, make: fn(&str) -> T) -> Lease<T> {
        let mut entries = lock(&self.0);
        let namesakes = || entries.iter().filter(|entry| entry.path == path);
        if let Some(entry) = namesakes().find(|entry| !entry.taken.swap(true, Acquire)) {
            return Lease(entry);
        }
        let names = match namesakes().count() {
            0 => make(&path),
            count => make(&format!("{path} #{}", count + 1)),
        };
        Lease(entries.push_mut(Box::leak(Box::new(Entry { path, taken: true.into(), names }))))
    }
}

impl<T> Deref for Lease<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.names
    }
}

impl<T> Drop for Lease<T> {
    fn drop(&mut self) {
        self.0.taken.store(false, Release);
    }
}

pub(super) fn leak(name: &str) -> &'static CStr {
    Box::leak(CString::new(name).expect("a type's name has no nul").into_boxed_c_str())
}
