//! What the test programs share.

#![allow(dead_code, reason = "each test program uses a part of this")]

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
};

use bevy_frame_memory::{CountingAllocator, HeapCalls};

pub const KB: usize = 1 << 10;
pub const MB: usize = 1 << 20;

#[global_allocator]
pub static HEAP: CountingAllocator = CountingAllocator::new(std::alloc::System);

/// The calls that `work` makes to the global allocator on this thread.
pub fn heap_calls(work: impl FnOnce()) -> HeapCalls {
    let before = HEAP.calls_on_this_thread();
    work();
    HEAP.calls_on_this_thread() - before
}

/// The message of the panic that `work` must end in.
pub fn panic_message<R>(work: impl FnOnce() -> R) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(work)) else { panic!("it did not panic") };
    payload
        .downcast::<String>()
        .map_or_else(|text| text.downcast_ref::<&str>().unwrap().to_string(), |text| *text)
}

/// The process's log, which can be captured only once.
pub struct CapturedLog(Mutex<Vec<String>>);

pub fn capture_log(level: log::LevelFilter) -> &'static CapturedLog {
    static LOG: CapturedLog = CapturedLog(Mutex::new(Vec::new()));
    log::set_logger(&LOG).unwrap();
    log::set_max_level(level);
    &LOG
}

impl CapturedLog {
    /// The messages since the last call.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl log::Log for CapturedLog {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

/// The process's private memory that is resident, on Linux.
pub fn resident() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<usize>().unwrap() << 10
}

/// Records the order in which its tokens are dropped.
#[derive(Clone, Default)]
pub struct DropLog(Arc<Mutex<Vec<u32>>>);

impl DropLog {
    pub fn token(&self, id: u32) -> Token {
        Token { log: self.clone(), id, panics: false }
    }

    /// A token whose destructor panics, after it is recorded.
    pub fn bomb(&self, id: u32) -> Token {
        Token { log: self.clone(), id, panics: true }
    }

    /// The ids dropped since the last call.
    pub fn take(&self) -> Vec<u32> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// [`Self::take`], for when the order is not promised.
    pub fn take_sorted(&self) -> Vec<u32> {
        let mut ids = self.take();
        ids.sort_unstable();
        ids
    }
}

pub struct Token {
    log: DropLog,
    pub id: u32,
    panics: bool,
}

impl Drop for Token {
    fn drop(&mut self) {
        self.log.0.lock().unwrap().push(self.id);
        assert!(!self.panics, "bomb {}", self.id);
    }
}
