//! Linux, macOS and their relatives.

use std::ptr::{self, NonNull};

use libc::{MAP_ANON, MAP_FAILED, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE};

/// Where pages are 16 KB or 64 KB, a huge one is 32 MB or 512 MB, which is too coarse a step.
pub fn huge_page_size() -> Option<usize> {
    (cfg!(target_os = "linux") && page_size() == super::SMALLEST_PAGE).then_some(2 << 20)
}

pub fn page_size() -> usize {
    // SAFETY: this only reads a constant of the system.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub fn reserve(len: usize) -> Option<NonNull<u8>> {
    // SAFETY: the system picks addresses that nothing else has.
    let start =
        unsafe { libc::mmap(ptr::null_mut(), len, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0) };
    let start = NonNull::new(start.cast::<u8>()).filter(|_| start != MAP_FAILED)?;
    // A kernel that is set to make huge pages unasked would fill trimmed holes in again.
    #[cfg(target_os = "linux")]
    // SAFETY: the pages are new, and the advice changes no contents.
    unsafe {
        libc::madvise(start.as_ptr().cast(), len, libc::MADV_NOHUGEPAGE)
    };
    Some(start)
}

pub unsafe fn release(start: NonNull<u8>, len: usize) {
    // SAFETY: the caller gives up the whole reservation.
    unsafe { libc::munmap(start.as_ptr().cast(), len) };
}

pub unsafe fn commit(start: NonNull<u8>, len: usize) -> bool {
    // SAFETY: the pages are the caller's, and their contents do not change.
    unsafe { libc::mprotect(start.as_ptr().cast(), len, PROT_READ | PROT_WRITE) == 0 }
}

/// Whether [`decommit`] leaves pages readable and writable.
pub const DECOMMIT_KEEPS_ACCESS: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// The pages stay mapped, and read as zeros. Changing the mapping would have this thread wait for every
/// other that is faulting a page in, as a load does.
#[cfg(any(target_os = "linux", target_os = "android"))]
pub unsafe fn decommit(start: NonNull<u8>, len: usize) -> bool {
    // SAFETY: the caller owns the pages and does not need their contents.
    unsafe { libc::madvise(start.as_ptr().cast(), len, libc::MADV_DONTNEED) == 0 }
}

/// Here only mapping afresh frees pages at once.
#[cfg(not(any(target_os = "linux", target_os = "android")))]
pub unsafe fn decommit(start: NonNull<u8>, len: usize) -> bool {
    let flags = MAP_PRIVATE | MAP_ANON | libc::MAP_FIXED;
    // SAFETY: the caller owns the pages and does not need their contents.
    if unsafe { libc::mmap(start.as_ptr().cast(), len, PROT_NONE, flags, -1, 0) } == MAP_FAILED {
        // POSIX lets the failed call leave a hole, which the system could then give to someone else.
        log::error!("the system could not take back {len} bytes, and may have unmapped them");
        std::process::abort();
    }
    true
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub unsafe fn prefer_huge_pages(start: NonNull<u8>, len: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: the advice changes no contents. If it is refused, the pages just stay small.
    unsafe {
        libc::madvise(start.as_ptr().cast(), len, libc::MADV_HUGEPAGE)
    };
}

pub unsafe fn discard(start: NonNull<u8>, len: usize) {
    // Only Linux frees pages on `MADV_DONTNEED`.
    #[cfg(not(any(target_vendor = "apple", target_os = "freebsd")))]
    const ADVICE: libc::c_int = libc::MADV_DONTNEED;
    #[cfg(any(target_vendor = "apple", target_os = "freebsd"))]
    const ADVICE: libc::c_int = libc::MADV_FREE;
    // SAFETY: the caller owns the pages and does not need their contents. If the advice is
    // refused, the pages just stay resident.
    unsafe { libc::madvise(start.as_ptr().cast(), len, ADVICE) };
}
