//! The calls into Tracy's client.
//!
//! Invariant: Tracy is called only while it runs, and every name that it is given ends in a nul and lasts
//! for ever, since it reads them later, on its own thread. It only records the addresses of allocations.

use std::{
    ffi::{CStr, c_char},
    fmt,
    marker::PhantomData,
    num::NonZero,
    ops::Range,
    ptr,
};

use tracy_client::{Client, sys};

const WARNING_RGBA: u32 = 0xff_80_40_ff;

pub(super) fn is_connected() -> bool {
    Client::is_connected()
}

/// A number for the present connection, which no other has. A profiler can leave and another come
/// between two frames, and only a zone reveals that.
pub(super) fn connection() -> Option<NonZero<u64>> {
    static SITE: ZoneSite =
        ZoneSite::new("memory: check connection\0", "connection\0", concat!(file!(), "\0"), line!());
    NonZero::new(Zone::begin(&SITE).context?.connectionId)
}

pub(super) fn allocate(pool: &'static CStr, addresses: Range<usize>) {
    if is_connected() {
        let start = ptr::without_provenance(addresses.start);
        // SAFETY: the invariant.
        unsafe { sys::___tracy_emit_memory_alloc_named(start, addresses.len(), pool.as_ptr()) }
    }
}

pub(super) fn free(pool: &'static CStr, address: usize) {
    if is_connected() {
        let start = ptr::without_provenance(address);
        // SAFETY: the invariant.
        unsafe { sys::___tracy_emit_memory_free_named(start, pool.as_ptr()) }
    }
}

pub(super) fn discard(pool: &'static CStr) {
    // Tracy 0.14 skips the discard of a pool that it has not heard of, and with it a step of the clock
    // that later events count from. Freeing null introduces the pool, and does nothing else.
    free(pool, 0);
    if is_connected() {
        // SAFETY: the invariant.
        unsafe { sys::___tracy_emit_memory_discard(pool.as_ptr()) }
    }
}

/// The client keeps this for every later connection, so it is called once for a name.
pub(super) fn set_up_plot(name: &'static CStr, is_bytes: bool) {
    let format = match is_bytes {
        true => sys::TracyPlotFormatEnum_TracyPlotFormatMemory,
        false => sys::TracyPlotFormatEnum_TracyPlotFormatNumber,
    };
    let (stepped, filled, any_colour) = (1, 1, 0);
    if Client::is_running() {
        // SAFETY: the invariant.
        unsafe {
            sys::___tracy_emit_plot_config(name.as_ptr(), format as _, stepped, filled, any_colour)
        }
    }
}

pub(super) fn plot(name: &'static CStr, value: u64) {
    if is_connected() {
        // SAFETY: the invariant.
        unsafe { sys::___tracy_emit_plot(name.as_ptr(), value as f64) }
    }
}

pub(super) fn mark_frame(name: &'static CStr) {
    if is_connected() {
        // SAFETY: the invariant.
        unsafe { sys::___tracy_emit_frame_mark(name.as_ptr()) }
    }
}

pub(super) fn warn(message: &str) {
    if let Some(client) = Client::running() {
        client.color_message(message, WARNING_RGBA, 0);
    }
}

/// Where a [`zone!`](crate::zone) is. Unlike tracy-client's own, it is made without the heap, so a
/// warm frame may be the first to reach it.
#[derive(Debug)]
pub struct ZoneSite(sys::___tracy_source_location_data);

// SAFETY: it points only to static strings, and is never written.
unsafe impl Sync for ZoneSite {}

impl ZoneSite {
    /// For the macro.
    pub const fn new(
        name: &'static str,
        function: &'static str,
        file: &'static str,
        line: u32,
    ) -> Self {
        const fn text(text: &'static str) -> *const c_char {
            assert!(matches!(text.as_bytes(), [.., 0]), "a name for Tracy ends in a nul");
            text.as_ptr().cast()
        }
        let (name, function, file) = (text(name), text(function), text(file));
        Self(sys::___tracy_source_location_data { name, function, file, line, color: 0 })
    }
}

/// An open [`zone!`](crate::zone).
pub struct Zone {
    context: Option<sys::___tracy_c_zone_context>,
    on_its_thread: PhantomData<*const ()>,
}

impl Zone {
    /// For the macro.
    #[inline]
    pub fn begin(site: &'static ZoneSite) -> Self {
        // SAFETY: the invariant.
        let context = is_connected().then(|| unsafe { sys::___tracy_emit_zone_begin(&site.0, 1) });
        Self { context: context.filter(|context| context.active != 0), on_its_thread: PhantomData }
    }
}

impl Drop for Zone {
    #[inline]
    fn drop(&mut self) {
        if let Some(context) = self.context.filter(|_| Client::is_running()) {
            // SAFETY: the zone began on this thread. Tracy ignores it if its connection has ended.
            unsafe { sys::___tracy_emit_zone_end(context) }
        }
    }
}

impl fmt::Debug for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Zone").finish_non_exhaustive()
    }
}
