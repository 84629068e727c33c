//! Seeded loads and unloads that keep a block about 90% full.

use std::collections::VecDeque;

use bevy_frame_memory::prelude::*;

use super::MB;

pub const CAPACITY: usize = 256 * MB;
pub const STEPS: usize = 10_000;
pub const LARGEST: usize = 8 * MB;
const SMALLEST: usize = 64 << 10;
const FULL: usize = CAPACITY / 10 * 9;

/// Which segment is unloaded to make room.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Order {
    OldestFirst,
    Random,
}

impl Order {
    pub const BOTH: [Self; 2] = [Self::OldestFirst, Self::Random];

    pub fn name(self) -> &'static str {
        match self {
            Self::OldestFirst => "oldest_first",
            Self::Random => "random",
        }
    }
}

/// An `id` is the index of the step that loads it.
#[derive(Clone, Copy)]
pub enum Step {
    Load { id: usize, end: End, bytes: usize },
    Unload { id: usize },
}

pub struct Trace {
    pub steps: Vec<Step>,
    pub peak_live: usize,
}

impl Trace {
    pub fn new(order: Order) -> Self {
        let mut rng = fastrand::Rng::with_seed(4);
        let (mut steps, mut loaded) = (Vec::with_capacity(STEPS), VecDeque::new());
        let (mut live, mut peak_live) = (0, 0);
        while steps.len() < STEPS {
            let bytes = (SMALLEST as f64 * ((LARGEST / SMALLEST) as f64).powf(rng.f64())) as usize;
            while live + bytes > FULL {
                let index = match order {
                    Order::OldestFirst => 0,
                    Order::Random => rng.usize(..loaded.len()),
                };
                let (id, freed) = loaded.remove(index).expect("a full block has segments");
                steps.push(Step::Unload { id });
                live -= freed;
            }
            let (id, end) = (steps.len(), if rng.bool() { End::Level } else { End::Character });
            steps.push(Step::Load { id, end, bytes });
            loaded.push_back((id, bytes));
            live += bytes;
            peak_live = peak_live.max(live);
        }
        steps.truncate(STEPS);
        Self { steps, peak_live }
    }

    /// Replays a step in each frame, and compacts when a request fails. Returns how many failed even then.
    pub fn replay(&self, heap: &mut StreamingHeap) -> usize {
        let (mut segments, mut refused) = (vec![Segment::<[u8]>::default(); STEPS], 0);
        for &step in &self.steps {
            match step {
                Step::Unload { id } => _ = heap.unload(segments[id]),
                Step::Load { id, end, bytes } => {
                    let pushed = heap.push_zeroed(end, bytes).or_else(|_| {
                        heap.compact();
                        heap.push_zeroed(end, bytes)
                    });
                    refused += usize::from(pushed.is_err());
                    segments[id] = pushed.unwrap_or_default();
                }
            }
            _ = heap.update();
        }
        refused
    }
}
