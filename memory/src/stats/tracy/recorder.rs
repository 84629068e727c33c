//! Stands in for Tracy's client in the unit tests, and keeps the books as Tracy's server does.

use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::CStr,
    num::NonZero,
    ops::Range,
    sync::{Mutex, MutexGuard},
};

use crate::sync::lock;

/// All that one connection has been told.
#[derive(Debug, Default)]
pub(super) struct Capture {
    /// For each pool, the start and end of what is live.
    pub pools: BTreeMap<String, BTreeMap<usize, usize>>,
    pub discards: BTreeMap<String, usize>,
    pub plots: BTreeMap<String, Vec<u64>>,
    pub frames: BTreeMap<String, usize>,
    pub zones: BTreeSet<&'static str>,
    pub messages: Vec<String>,
    /// Addresses that were allocated while they were live, which Tracy would end the capture for.
    pub faults: Vec<String>,
    /// Frees of what was not live. Tracy ignores these.
    pub stray_frees: usize,
}

struct Profiler {
    connections: u64,
    capture: Option<Capture>,
}

fn profiler() -> MutexGuard<'static, Profiler> {
    static PROFILER: Mutex<Profiler> = Mutex::new(Profiler { connections: 0, capture: None });
    lock(&PROFILER)
}

pub(super) fn connect() {
    let mut profiler = profiler();
    profiler.connections += 1;
    profiler.capture = Some(Capture::default());
}

pub(super) fn disconnect() -> Option<Capture> {
    profiler().capture.take()
}

/// Calls `visit` if there is a connection.
pub(super) fn with_capture<R>(visit: impl FnOnce(&mut Capture) -> R) -> Option<R> {
    profiler().capture.as_mut().map(visit)
}

fn entry<'a, T: Default>(map: &'a mut BTreeMap<String, T>, name: &CStr) -> &'a mut T {
    map.entry(name.to_string_lossy().into()).or_default()
}

pub(super) fn is_connected() -> bool {
    profiler().capture.is_some()
}

pub(super) fn connection() -> Option<NonZero<u64>> {
    let profiler = profiler();
    NonZero::new(profiler.connections).filter(|_| profiler.capture.is_some())
}

pub(super) fn allocate(pool: &'static CStr, addresses: Range<usize>) {
    with_capture(|capture| {
        let live = entry(&mut capture.pools, pool);
        if live.range(..addresses.end).next_back().is_some_and(|(_, &end)| end > addresses.start) {
            capture.faults.push(format!("{pool:?} has {addresses:x?} twice"));
        }
        live.insert(addresses.start, addresses.end);
    });
}

pub(super) fn free(pool: &'static CStr, address: usize) {
    with_capture(|capture| {
        capture.stray_frees +=
            usize::from(entry(&mut capture.pools, pool).remove(&address).is_none());
    });
}

pub(super) fn discard(pool: &'static CStr) {
    with_capture(|capture| {
        entry(&mut capture.pools, pool).clear();
        *entry(&mut capture.discards, pool) += 1;
    });
}

pub(super) fn set_up_plot(_name: &'static CStr, _is_bytes: bool) {}

pub(super) fn plot(name: &'static CStr, value: u64) {
    with_capture(|capture| entry(&mut capture.plots, name).push(value));
}

pub(super) fn mark_frame(name: &'static CStr) {
    with_capture(|capture| *entry(&mut capture.frames, name) += 1);
}

pub(super) fn warn(message: &str) {
    with_capture(|capture| capture.messages.push(message.into()));
}

/// Where a zone is.
#[derive(Debug)]
pub struct ZoneSite(&'static str);

impl ZoneSite {
    /// For the macro.
    pub const fn new(name: &'static str, _function: &str, _file: &str, _line: u32) -> Self {
        Self(name)
    }
}

/// An open zone.
#[derive(Debug)]
pub struct Zone;

impl Zone {
    /// For the macro.
    pub fn begin(site: &'static ZoneSite) -> Self {
        with_capture(|capture| capture.zones.insert(site.0.trim_end_matches('\0')));
        Self
    }
}
