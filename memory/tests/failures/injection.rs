//! A global allocator, and on Linux the system's calls for pages, that fail when a test says so.
//!
//! Invariant: a call that is not made to fail is passed on unchanged.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    ops::Range,
    ptr, thread,
};

use bevy_frame_memory::{OutOfMemory, Shortage};

thread_local! {
    static ARMED: Cell<bool> = const { Cell::new(false) };
    /// The calls that were made while armed, and the numbers of those that fail.
    static CALLS: Cell<usize> = const { Cell::new(0) };
    static FAILING: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

fn fails() -> bool {
    let (first, end) = FAILING.get();
    ARMED.get() && !thread::panicking() && (first..end).contains(&CALLS.replace(CALLS.get() + 1))
}

/// Runs a call of the library's, in which the system may fail.
pub fn exposed<R>(call: impl FnOnce() -> R) -> R {
    ARMED.set(true);
    let result = call();
    ARMED.set(false);
    result
}

/// Runs a fallible call of the library's. If it is refused, it must blame the system, and then succeed
/// once that has recovered.
#[track_caller]
pub fn attempt<R>(mut call: impl FnMut() -> Result<R, OutOfMemory>) -> R {
    let refusal = match exposed(&mut call) {
        Ok(value) => return value,
        Err(refusal) => refusal,
    };
    assert_eq!(refusal.shortage, Shortage::System);
    call().expect("nothing fails any more")
}

/// Runs `program` with each of its calls to the system failing in turn: alone, and with all after it.
pub fn at_each_call(program: impl Fn() + Sync) {
    // A thread for each run, since its first use of a slab allocates.
    let run = |failing: Range<usize>| {
        let work = || {
            FAILING.set((failing.start, failing.end));
            program();
            CALLS.get()
        };
        let outcome = thread::scope(|scope| scope.spawn(work).join());
        outcome.unwrap_or_else(|_| panic!("with the calls {failing:?} failing"))
    };
    let calls = run(0..0);
    assert!(calls > 0, "the program has no call to fail");
    for call in 0..calls {
        run(call..call + 1);
        run(call..usize::MAX);
    }
}

struct FailingHeap;

#[global_allocator]
static HEAP: FailingHeap = FailingHeap;

// SAFETY: the invariant, and any request may be refused.
unsafe impl GlobalAlloc for FailingHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        if fails() { ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(start, layout) }
    }
}

/// A program's own definitions take the place of the C library's. A sanitizer needs them for itself.
#[cfg(all(target_os = "linux", target_pointer_width = "64", not(any(miri, sanitizer))))]
mod pages {
    use libc::{c_int, c_long, c_void, off_t};

    use super::fails;

    #[unsafe(no_mangle)]
    unsafe extern "C" fn mmap(
        start: *mut c_void,
        len: usize,
        access: c_int,
        flags: c_int,
        file: c_int,
        offset: off_t,
    ) -> *mut c_void {
        if fails() {
            return libc::MAP_FAILED;
        }
        let [access, flags, file] = [access, flags, file].map(c_long::from);
        // SAFETY: the caller's contract is the same.
        unsafe { libc::syscall(libc::SYS_mmap, start, len, access, flags, file, offset) as _ }
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn mprotect(start: *mut c_void, len: usize, access: c_int) -> c_int {
        if fails() {
            return -1;
        }
        // SAFETY: the caller's contract is the same.
        unsafe { libc::syscall(libc::SYS_mprotect, start, len, c_long::from(access)) as _ }
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn madvise(start: *mut c_void, len: usize, advice: c_int) -> c_int {
        if fails() {
            return -1;
        }
        // SAFETY: the caller's contract is the same.
        unsafe { libc::syscall(libc::SYS_madvise, start, len, c_long::from(advice)) as _ }
    }

    #[test]
    fn the_librarys_commits_and_decommits_are_among_the_calls_that_fail() {
        let mut bytes = bevy_frame_memory::StableVec::<u8>::with_capacity(1);
        super::FAILING.set((0, usize::MAX));
        assert!(super::exposed(|| bytes.try_reserve(1)).is_err());
        bytes.try_reserve(1).unwrap();
        super::exposed(|| bytes.trim());
        assert!(bytes.committed() > 0);
    }

    #[test]
    fn pages_that_were_trimmed_come_back_with_no_call_that_could_wait_for_a_load() {
        let mut bytes = bevy_frame_memory::StableVec::<u8>::with_capacity(1);
        bytes.push(1);
        bytes.clear();
        bytes.trim();
        assert_eq!(bytes.committed(), 0);
        super::FAILING.set((0, usize::MAX));
        assert_eq!(super::exposed(|| bytes.try_push(2).copied()), Ok(2));
    }
}
