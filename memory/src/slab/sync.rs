//! The primitives that loom replaces, so that its models run the real code.

#[cfg(not(all(test, loom)))]
pub(super) use std::{
    cell::Cell,
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicPtr, AtomicUsize},
    },
    thread_local,
};

#[cfg(all(test, loom))]
pub(super) use loom::{
    cell::Cell,
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicPtr, AtomicUsize},
    },
};

/// loom's macro does not take `const` blocks.
#[cfg(all(test, loom))]
macro_rules! loom_thread_local {
    ($($(#[$doc:meta])* static $name:ident: $type:ty = const $value:block;)*) => {
        $(loom::thread_local!(static $name: $type = $value);)*
    };
}
#[cfg(all(test, loom))]
pub(super) use loom_thread_local as thread_local;
