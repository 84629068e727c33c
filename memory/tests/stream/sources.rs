//! Files and readers to load from.

#![allow(dead_code, reason = "each test program uses a part of this")]

use std::{
    fs,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Sender},
    },
    thread,
    time::{Duration, Instant},
};

pub struct TempFile(PathBuf);

impl TempFile {
    pub fn new(bytes: &[u8]) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("stream-{}-{}", std::process::id(), COUNT.fetch_add(1, Relaxed));
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::write(&path, bytes).unwrap();
        Self(path)
    }
}

impl AsRef<Path> for TempFile {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// A reader whose `read` is a closure.
pub struct Reader<F: FnMut(&mut [u8]) -> io::Result<usize>>(pub F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for Reader<F> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0(bytes)
    }
}

/// A reader that blocks until it is sent a number of sevens to give, and ends when the sender is dropped.
pub fn gated() -> (Sender<usize>, impl Read + Send + 'static) {
    let (sender, counts) = mpsc::channel();
    let reader = Reader(move |bytes: &mut [u8]| {
        let count = counts.recv().unwrap_or(0);
        bytes[..count].fill(7);
        Ok(count)
    });
    (sender, reader)
}

#[track_caller]
pub fn eventually(mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(30), "it never happened");
        thread::sleep(Duration::from_micros(200));
    }
}
