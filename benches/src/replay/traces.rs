//! What is replayed.

use std::alloc::Layout;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

pub const THREADS: usize = 2;
/// The different frames of a trace, which are played in a cycle.
pub const SCRIPTS: usize = 100;
/// The most frames that a lasting request lives for.
pub const LONGEST_LIFE: u8 = 60;

#[derive(Clone, Copy)]
pub struct Request {
    /// Its size is not zero.
    pub layout: Layout,
    pub life: Life,
    /// Whether the other thread frees it.
    pub crosses: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Life {
    Task,
    Frame,
    /// It is not frame memory, and lives for this many frames, its own included.
    Lasting(u8),
}

impl Request {
    pub fn new(layout: Layout, life: Life, crosses: bool) -> Self {
        assert!(layout.size() > 0);
        Self { layout, life, crosses }
    }
}

/// The requests of one lease.
pub struct Task {
    /// Whether they are made in a scope, and so all end with the task.
    pub scope: bool,
    pub requests: Vec<Request>,
}

/// Each thread's tasks in one frame.
pub type Script = [Vec<Task>; THREADS];

pub struct Trace {
    pub scripts: Vec<Script>,
    /// A frame that is played once, half-way through.
    pub spike: Option<Script>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Demo,
    /// One thread, a different one from frame to frame, makes nine tenths of the requests.
    Skewed,
    /// What one thread allocates, the other frees.
    Crossing,
    /// A tenth of the requests outlive their frame.
    Lasting,
    /// One frame has fifty times the requests.
    Spike,
}

impl Shape {
    pub const ALL: [Self; 5] =
        [Self::Demo, Self::Skewed, Self::Crossing, Self::Lasting, Self::Spike];

    pub fn name(self) -> &'static str {
        match self {
            Self::Demo => "demo",
            Self::Skewed => "skewed threads",
            Self::Crossing => "cross-thread frees",
            Self::Lasting => "mixed lifetimes",
            Self::Spike => "spike",
        }
    }

    pub fn is_frame_lived(self) -> bool {
        self != Self::Lasting
    }

    pub fn trace(self) -> Trace {
        const REQUESTS: usize = 10_000;
        if self == Self::Demo {
            return Trace { scripts: super::demo::scripts(), spike: None };
        }
        let rng = &mut Rng::with_seed(8);
        let scripts = (0..SCRIPTS).map(|_| self.script(REQUESTS, rng)).collect();
        Trace { scripts, spike: (self == Self::Spike).then(|| self.script(50 * REQUESTS, rng)) }
    }

    fn script(self, requests: usize, rng: &mut Rng) -> Script {
        let tenths = if self == Self::Skewed { [1, 9][rng.usize(..2)] } else { 5 };
        [tenths, 10 - tenths].map(|tenths| {
            let requests = (0..requests * tenths / 10).map(|_| self.request(rng)).collect();
            vec![Task { scope: false, requests }]
        })
    }

    /// Sizes are from 16 to 512 bytes, and one in fifty up to 8 KB. Each doubling is as likely as any other.
    fn request(self, rng: &mut Rng) -> Request {
        let range: f64 = if rng.usize(..50) == 0 { 512.0 } else { 32.0 };
        let layout = Layout::from_size_align(
            (16.0 * range.powf(rng.f64())) as usize,
            [4, 8, 16][rng.usize(..3)],
        );
        let lasts = self == Self::Lasting && rng.usize(..10) == 0;
        let life = if lasts { Life::Lasting(rng.u8(1..=LONGEST_LIFE)) } else { Life::Frame };
        let crosses = self == Self::Crossing || (lasts && rng.bool());
        Request::new(layout.expect("it is small").pad_to_align(), life, crosses)
    }
}
