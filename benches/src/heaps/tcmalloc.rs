//! gperftools' tcmalloc. Linking it would replace the process's `malloc`, so it is loaded privately.

use std::{
    alloc::{GlobalAlloc, Layout},
    ptr,
    sync::{Once, OnceLock},
};

use libloading::Library;

struct Calls {
    malloc: unsafe extern "C" fn(usize) -> *mut u8,
    memalign: unsafe extern "C" fn(usize, usize) -> *mut u8,
    free: unsafe extern "C" fn(*mut u8),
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
        Ok(Calls {
            malloc: *library.get(b"tc_malloc")?,
            memalign: *library.get(b"tc_memalign")?,
            free: *library.get(b"tc_free")?,
            free_sized: *library.get(b"tc_free_sized")?,
            _library: library,
        })
    }
}

/// Refuses every request until it is [`load`]ed.
pub struct TcMalloc;

// SAFETY: `tc_malloc` aligns to 8 bytes at least, and stricter layouts go to `tc_memalign`.
unsafe impl GlobalAlloc for TcMalloc {
    #[inline(always)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match CALLS.get() {
            // SAFETY: it takes any size.
            Some(calls) if layout.align() <= 8 => unsafe { (calls.malloc)(layout.size()) },
            // SAFETY: it takes any size, and any power of two.
            Some(calls) => unsafe { (calls.memalign)(layout.align(), layout.size()) },
            None => ptr::null_mut(),
        }
    }

    #[inline(always)]
    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the memory came from `alloc` with this size, so the library is loaded.
        unsafe {
            let calls = CALLS.get().unwrap_unchecked();
            if layout.align() <= 8 {
                (calls.free_sized)(start, layout.size())
            } else {
                (calls.free)(start)
            }
        }
    }
}
