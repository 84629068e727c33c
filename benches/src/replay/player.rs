//! Playing a trace on two threads.
//!
//! Invariant: each block is written within its size, and is in one list until it is freed.

use std::{
    alloc::Layout,
    array,
    marker::PhantomData,
    ptr::NonNull,
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::{
    contenders::{General, Memory},
    traces::{LONGEST_LIFE, Life, Request, Script, THREADS, Trace},
};
use crate::{
    heaps::{self, Heap},
    usage::{self, MB},
};

const FRAMES: usize = 1000;
/// Frames that are played first, and not timed.
const WARM_UP: usize = 100;
/// How long memory is watched after the trace. It has returned once half of the peak is gone.
const LINGER: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
pub struct Figures {
    /// A frame's p50, p95, p99 and worst.
    pub microseconds: [f64; 4],
    pub page_faults: f64,
    pub peak_megabytes: f64,
    pub peak_over_live: f64,
    pub final_megabytes: f64,
    /// From the spike, and at most [`LINGER`].
    pub seconds_to_return: f64,
}

pub struct Player {
    pub trace: Trace,
    pub linger: bool,
}

impl heaps::Work for Player {
    type Output = Figures;

    fn on<H: Heap>(&self) -> Figures {
        self.play(General::<H>(PhantomData))
    }
}

#[derive(Clone, Copy)]
struct Block(NonNull<u8>, Layout);

// SAFETY: it owns plain bytes, which any thread may free.
unsafe impl Send for Block {}

/// One thread's blocks: by the frame that they end in, and by whether the other thread frees them.
type Lists = Vec<[Vec<Block>; 2]>;
const LASTING_LISTS: usize = LONGEST_LIFE as usize;
/// Short-lived blocks have the last lists to themselves, which keeps those in the cache.
const FRAME_LIST: usize = LASTING_LISTS;
const TASK_LIST: usize = FRAME_LIST + 1;

struct Stage<M> {
    memory: M,
    threads: rayon::ThreadPool,
    lists: [Mutex<Lists>; THREADS],
    frame: usize,
}

impl Player {
    fn scripts(&self) -> impl Iterator<Item = &Script> {
        let cycle = self.trace.scripts.iter().cycle().enumerate();
        cycle.map(|(frame, script)| {
            self.trace.spike.as_ref().filter(|_| frame == FRAMES / 2).unwrap_or(script)
        })
    }

    pub fn play<M: Memory>(&self, memory: M) -> Figures {
        let threads = crate::race::thread_pool(THREADS);
        let (lists, most_live) = self.rehearse();
        let mut stage = Stage { memory, threads, lists, frame: 0 };
        let (mut scripts, mut times) = (self.scripts(), Vec::with_capacity(FRAMES));
        let (start, faults) = (usage::resident(), usage::page_faults());
        let start_with_files = usage::restart_peak();

        let mut spiked = Instant::now();
        for (frame, script) in scripts.by_ref().take(FRAMES).enumerate() {
            times.push(stage.play(script).as_secs_f64() * 1e6);
            if frame == FRAMES / 2 {
                spiked = Instant::now();
            }
        }
        let (page_faults, peak) =
            (usage::page_faults() - faults, usage::peak_with_files() - start_with_files);

        let mut returned = LINGER;
        for script in scripts.take_while(|_| self.linger && spiked.elapsed() < LINGER) {
            stage.play(script);
            if stage.frame.is_multiple_of(10) && usage::resident() - start < peak / 2.0 {
                returned = returned.min(spiked.elapsed());
            }
            thread::sleep(Duration::from_secs(1) / 60);
        }
        let times = &mut times[WARM_UP..];
        times.sort_by(f64::total_cmp);
        Figures {
            microseconds: [50, 95, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]),
            page_faults,
            peak_megabytes: peak / MB,
            peak_over_live: peak / most_live as f64,
            final_megabytes: (usage::resident() - start) / MB,
            seconds_to_return: returned.as_secs_f64(),
        }
    }

    /// Makes the lists as large as they will be, so that no contender is charged for them. Also
    /// returns the most bytes that are live at once.
    fn rehearse(&self) -> ([Mutex<Lists>; THREADS], usize) {
        let mut lists: [Lists; THREADS] =
            array::from_fn(|_| vec![Default::default(); TASK_LIST + 1]);
        let (mut live, mut most) = (0, 0);
        for (frame, script) in self.scripts().take(FRAMES).enumerate() {
            for (lists, tasks) in lists.iter_mut().zip(script) {
                for task in tasks {
                    for request in &task.requests {
                        list_for(lists, frame, request)
                            .push(Block(NonNull::dangling(), request.layout));
                        live += request.layout.size();
                    }
                    most = most.max(live);
                    live -=
                        lists[TASK_LIST][0].drain(..).map(|block| block.1.size()).sum::<usize>();
                }
            }
            let ended = lists
                .iter_mut()
                .flat_map(|lists| ending(lists, frame))
                .flat_map(|list| list.drain(..));
            live -= ended.map(|block| block.1.size()).sum::<usize>();
        }
        lists.iter_mut().flatten().flatten().for_each(Vec::clear);
        (lists.map(Mutex::new), most)
    }
}

#[inline(always)]
fn list_for<'a>(lists: &'a mut Lists, frame: usize, request: &Request) -> &'a mut Vec<Block> {
    let index = match request.life {
        Life::Task => TASK_LIST,
        Life::Frame => FRAME_LIST,
        Life::Lasting(frames) => (frame + usize::from(frames) - 1) % LASTING_LISTS,
    };
    &mut lists[index][usize::from(request.crosses)]
}

fn ending(lists: &mut Lists, frame: usize) -> impl Iterator<Item = &mut Vec<Block>> {
    lists
        .get_disjoint_mut([FRAME_LIST, frame % LASTING_LISTS])
        .expect("they differ")
        .into_iter()
        .flatten()
}

/// Writes a byte in each page of a block, which makes all of it resident. An iterator would take longer to set up
/// than an arena takes to allocate.
///
/// # Safety
/// The block must be live, and `size` not zero.
#[inline(always)]
unsafe fn touch(start: NonNull<u8>, size: usize) {
    const PAGE: usize = 4096;
    // SAFETY: each offset is within the block.
    let write = |offset| unsafe { start.add(offset).write_volatile(1) };
    write(0);
    if size > PAGE {
        (PAGE..size).step_by(PAGE).for_each(write);
    }
}

impl<M: Memory> Stage<M> {
    /// Returns the slower thread's time to allocate, and to free, and that of the frame's end. Waking the threads is left out.
    fn play(&mut self, script: &Script) -> Duration {
        let (memory, frame) = (&self.memory, self.frame);
        let free = |list: &mut Vec<Block>| {
            // SAFETY: each block leaves its list.
            list.drain(..).for_each(|Block(start, layout)| unsafe { memory.free(start, layout) })
        };
        let allocating = self.on_each_thread(|thread, lists| {
            for task in &script[thread] {
                memory.allocate(task, |request, start| {
                    // SAFETY: the block has just been granted.
                    unsafe { touch(start, request.layout.size()) };
                    if M::frees(request) {
                        list_for(lists, frame, request).push(Block(start, request.layout));
                    }
                });
                free(&mut lists[TASK_LIST][0]);
            }
        });
        let [first, second] =
            self.lists.each_mut().map(|lists| lists.get_mut().expect("no thread has panicked"));
        let crossing = |lists| ending(lists, frame).skip(1).step_by(2);
        crossing(first)
            .zip(crossing(second))
            .for_each(|(first, second)| std::mem::swap(first, second));
        let freeing = self.on_each_thread(|_, lists| ending(lists, frame).for_each(free));
        let start = Instant::now();
        self.memory.end_frame();
        self.frame += 1;
        allocating + freeing + start.elapsed()
    }

    fn on_each_thread(&self, work: impl Fn(usize, &mut Lists) + Sync) -> Duration {
        let times = self.threads.broadcast(|thread| {
            let mut lists = self.lists[thread.index()].lock().expect("no thread has panicked");
            let start = Instant::now();
            work(thread.index(), &mut lists);
            start.elapsed()
        });
        times.into_iter().max().expect("there are threads")
    }
}
