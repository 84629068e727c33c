//! General allocators as peers.
//!
//! Invariant: each pointer is written once and freed once, with the layout that it was allocated with.

use std::{
    alloc::{GlobalAlloc, Layout},
    hint::black_box,
};

use crate::race::{Contender, timed};

/// What `std::alloc::System` is.
pub const SYSTEM: &str =
    if cfg!(all(target_os = "linux", target_env = "gnu")) { "glibc" } else { "system allocator" };

/// Allocates `count` values one by one, and then frees them all, as boxes would.
pub fn allocate_then_free<'a, T: Copy + 'a>(
    heap: impl GlobalAlloc + 'a,
    count: usize,
    value: impl Fn(usize) -> T + 'a,
) -> Contender<'a> {
    const { assert!(size_of::<T>() > 0) };
    let mut live: Vec<*mut T> = Vec::with_capacity(count);
    timed(move || {
        live.extend((0..count).map(|index| {
            // SAFETY: the size is not zero, and the memory is written only if it was granted.
            unsafe {
                let slot = heap.alloc(Layout::new::<T>()).cast::<T>();
                assert!(!slot.is_null());
                slot.write(value(index));
                slot
            }
        }));
        for slot in black_box(&mut live).drain(..) {
            // SAFETY: it came from this heap with this layout, and leaves the list.
            unsafe { heap.dealloc(slot.cast(), Layout::new::<T>()) }
        }
    })
}

/// gperftools' tcmalloc. Linking it would replace the process's `malloc`, so it is loaded privately.
#[cfg(feature = "peers")]
pub mod tcmalloc {
    use std::{
        alloc::{GlobalAlloc, Layout},
        ptr,
        sync::{Once, OnceLock},
    };

    use libloading::Library;

    struct Calls {
        malloc: unsafe extern "C" fn(usize) -> *mut u8,
        /// Its fastest free, which need not look the size up.
        free_sized: unsafe extern "C" fn(*mut u8, usize),
        _library: Library,
    }

    static CALLS: OnceLock<Calls> = OnceLock::new();

    /// Whether the library is installed.
    pub fn load() -> bool {
        static TRIED: Once = Once::new();
        TRIED.call_once(|| match open() {
            Ok(calls) => _ = CALLS.set(calls),
            Err(error) => eprintln!("note: tcmalloc is left out: {error}"),
        });
        CALLS.get().is_some()
    }

    fn open() -> Result<Calls, libloading::Error> {
        // SAFETY: the library's start-up code only prepares its own heap, and these are the functions' types.
        unsafe {
            let library = Library::new("libtcmalloc_minimal.so.4")?;
            let (malloc, free_sized) =
                (*library.get(b"tc_malloc")?, *library.get(b"tc_free_sized")?);
            Ok(Calls { malloc, free_sized, _library: library })
        }
    }

    /// Refuses every request until it is [`load`]ed.
    pub struct TcMalloc;

    // SAFETY: `tc_malloc` aligns to 8 bytes at least, and stricter layouts are refused.
    unsafe impl GlobalAlloc for TcMalloc {
        #[inline(always)]
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            match CALLS.get() {
                // SAFETY: it takes any size.
                Some(calls) if layout.align() <= 8 => unsafe { (calls.malloc)(layout.size()) },
                _ => ptr::null_mut(),
            }
        }

        #[inline(always)]
        unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
            // SAFETY: the memory came from `alloc` with this size, so the library is loaded.
            unsafe { (CALLS.get().unwrap_unchecked().free_sized)(start, layout.size()) }
        }
    }
}
