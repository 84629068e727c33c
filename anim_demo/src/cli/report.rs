//! What a run measured, as text and as JSON.

use std::{
    hash::{DefaultHasher, Hasher},
    io::{self, Write},
};

use bevy_ecs::world::World;
use bevy_frame_memory::{FrameArena, Handles, MemoryReport, Meters, NoHandles, Pool, PoolKind};
use bytemuck::Pod;
use indicatif::{BinaryBytes, HumanCount};
use serde::Serialize;

use super::{args::RunArgs, run::WARM_UP_FRAMES};
use crate::scene::{
    Bullet, Cast, Hero, Journal, Pack, PoolUse, SkinningBuffer, Spark, StreamingUse,
};

const SLOWEST_FRAMES: usize = 5;

/// One timed `App::update`.
pub(super) struct Frame {
    pub milliseconds: f32,
    pub heap_allocations: u32,
    pub animated: u32,
    /// Whether it started or finished a load.
    pub loading: bool,
}

#[derive(Serialize)]
pub(super) struct Report {
    pub model: String,
    characters: u32,
    joints: usize,
    frames: usize,
    threads: usize,
    seed: u64,
    frame_ms: Percentiles,
    characters_animated: Spread,
    ns_per_joint: Option<f64>,
    heap_allocations_per_frame: f64,
    arena_peak_bytes: usize,
    arena_retained_bytes: usize,
    /// Absent with `--blend`, as are the particles and the streaming.
    #[serde(skip_serializing_if = "Option::is_none")]
    bullets: Option<PoolUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    particles: Option<PoolUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    streaming: Option<Streaming>,
    checksum: String,
    pub slowest_frames: Vec<SlowFrame>,
    pub memory: MemoryReport,
}

#[derive(Serialize)]
pub(super) struct SlowFrame {
    /// Among the timed frames, from 0.
    pub frame: usize,
    pub milliseconds: f32,
    pub animated: u32,
    pub heap_allocations: u32,
    pub streaming: Option<String>,
}

impl SlowFrame {
    /// Slowest first.
    fn among(frames: &[Frame], world: &World) -> Vec<Self> {
        let mut slowest = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let slower = |&(_, other): &(_, &Frame)| other.milliseconds >= frame.milliseconds;
            slowest.insert(slowest.partition_point(slower), (index, frame));
            slowest.truncate(SLOWEST_FRAMES);
        }
        let journal = world.get_resource::<Journal>();
        let explain = |(frame, &Frame { milliseconds, animated, heap_allocations, loading })| {
            let note =
                journal.and_then(|journal| journal.note((WARM_UP_FRAMES + frame) as u64 + 1));
            let streaming = loading.then(|| note.unwrap_or("started or finished a load").into());
            Self { frame, milliseconds, animated, heap_allocations, streaming }
        };
        slowest.into_iter().map(explain).collect()
    }
}

#[derive(Serialize)]
struct Streaming {
    loads: u64,
    hero: Option<&'static str>,
    #[serde(flatten)]
    heap: StreamingUse,
    loading_frames: usize,
    heap_allocations_in_other_frames: u64,
}

impl Streaming {
    fn of(world: &World, frames: &[Frame]) -> Option<Self> {
        let heap = StreamingUse::of(world)?;
        let others = frames.iter().filter(|frame| !frame.loading);
        Some(Self {
            loads: world.resource::<Pack>().loads(),
            hero: world.resource::<Hero>().form(),
            heap,
            loading_frames: frames.len() - others.clone().count(),
            heap_allocations_in_other_frames: others
                .map(|frame| u64::from(frame.heap_allocations))
                .sum(),
        })
    }

    fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { loads, heap, loading_frames, heap_allocations_in_other_frames: others, .. } =
            self;
        let [level, character, capacity] =
            [heap.level_bytes, heap.character_bytes, heap.capacity_bytes]
                .map(|bytes| BinaryBytes(bytes as u64));
        let (tiles, hero) = (heap.tiles, self.hero.unwrap_or("not loaded yet"));
        writeln!(
            out,
            "streaming heap    {tiles} tiles in {level}, hero ({hero}) in {character}, of {capacity}; {loads} loads"
        )?;
        writeln!(
            out,
            "                  {loading_frames} frames started or finished a load; the others made {others} heap allocations"
        )
    }
}

/// Also adds the pool's values to `checksum`.
fn pool_use<T: Pod + Send + Sync, K: PoolKind>(
    world: &World,
    checksum: &mut impl Hasher,
) -> Option<PoolUse> {
    let pool = world.get_resource::<Pool<T, K>>()?;
    checksum.write(bytemuck::cast_slice(pool.as_slice()));
    Some(PoolUse::of(pool))
}

#[derive(Serialize)]
struct Percentiles {
    p50: f32,
    p95: f32,
    p99: f32,
    max: f32,
}

#[derive(Serialize)]
struct Spread {
    min: u32,
    mean: f64,
    max: u32,
}

impl Report {
    /// `frames` is not empty.
    pub fn new(model: String, args: &RunArgs, world: &World, mut frames: Vec<Frame>) -> Self {
        let slowest_frames = SlowFrame::among(&frames, world);
        frames.sort_unstable_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        let percentile = |rank: usize| frames[(frames.len() * rank).div_ceil(100) - 1].milliseconds;
        let mean =
            |value: fn(&Frame) -> f64| frames.iter().map(value).sum::<f64>() / frames.len() as f64;
        let animated = frames.iter().map(|frame| frame.animated);
        let animated = Spread {
            min: animated.clone().min().unwrap_or(0),
            mean: mean(|frame| frame.animated.into()),
            max: animated.max().unwrap_or(0),
        };

        let joints = world.resource::<Cast>().rig.skeleton.joint_count();
        let arena = world.resource::<FrameArena>().stats();
        let mut checksum = DefaultHasher::new();
        checksum.write(bytemuck::cast_slice(world.resource::<SkinningBuffer>().matrices()));
        Self {
            model,
            characters: args.characters,
            joints,
            frames: frames.len(),
            threads: rayon::current_num_threads(),
            seed: args.seed,
            frame_ms: Percentiles {
                p50: percentile(50),
                p95: percentile(95),
                p99: percentile(99),
                max: percentile(100),
            },
            ns_per_joint: (animated.max > 0).then(|| {
                mean(|frame| frame.milliseconds.into()) * 1e6 / (animated.mean * joints as f64)
            }),
            characters_animated: animated,
            heap_allocations_per_frame: mean(|frame| frame.heap_allocations.into()),
            arena_peak_bytes: arena.peak,
            arena_retained_bytes: arena.retained,
            bullets: pool_use::<Bullet, Handles>(world, &mut checksum),
            particles: pool_use::<Spark, NoHandles>(world, &mut checksum),
            streaming: Streaming::of(world, &frames),
            checksum: format!("{:016x}", checksum.finish()),
            slowest_frames,
            memory: Meters::report(world),
        }
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        self.write_summary(out)?;
        writeln!(out, "\n{}", self.memory)
    }

    /// The text without the memory report.
    pub fn write_summary(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { model, joints, threads, frame_ms: Percentiles { p50, p95, p99, max }, .. } =
            self;
        let (characters, frames) =
            (HumanCount(self.characters.into()), HumanCount(self.frames as u64));
        writeln!(
            out,
            "{model}: characters {characters}, joints {joints}, frames {frames}, threads {threads}\n"
        )?;
        writeln!(
            out,
            "frame time        p50 {p50:.3} ms   p95 {p95:.3}   p99 {p99:.3}   max {max:.3}"
        )?;

        let Spread { min, mean, max } = self.characters_animated;
        let [min, mean, max] = [min.into(), mean.round() as u64, max.into()].map(HumanCount);
        let cost =
            self.ns_per_joint.map(|cost| format!(", at {cost:.1} ns a joint")).unwrap_or_default();
        writeln!(out, "animated          {mean} characters a frame ({min} to {max}){cost}")?;

        let [peak, retained] = [self.arena_peak_bytes, self.arena_retained_bytes]
            .map(|bytes| BinaryBytes(bytes as u64));
        writeln!(out, "frame arena       {peak} at its peak, {retained} retained")?;
        for (name, pool) in [("bullets", &self.bullets), ("particles", &self.particles)] {
            let Some(PoolUse { live, peak, capacity, refused, replaced }) = *pool else { continue };
            let [live, peak, capacity] =
                [live, peak, capacity].map(|count| HumanCount(count as u64));
            writeln!(
                out,
                "{name:18}{live} live, {peak} at the peak, of {capacity}; {refused} refused, {replaced} replaced"
            )?;
        }
        self.streaming.iter().try_for_each(|streaming| streaming.write_text(out))?;
        writeln!(out, "heap allocations  {} a frame", self.heap_allocations_per_frame as f32)?;
        writeln!(out, "checksum          {}", self.checksum)
    }
}
