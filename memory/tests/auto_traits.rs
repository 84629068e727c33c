//! Which public types may cross threads, and the other traits that soundness rests on. Compiling
//! is the test.

use std::{
    cell::Cell,
    error::Error,
    hash::Hash,
    ops::{Deref, DerefMut},
    rc::Rc,
    sync::MutexGuard,
};

use bevy_frame_memory::*;
use static_assertions::{assert_impl_all, assert_not_impl_any};

macro_rules! send_and_sync {
    ($($type:ty),+ $(,)?) => { $(assert_impl_all!($type: Send, Sync);)+ };
}

macro_rules! send_only {
    ($($type:ty),+ $(,)?) => { $(assert_impl_all!($type: Send); assert_not_impl_any!($type: Sync);)+ };
}

macro_rules! not_send {
    ($($type:ty),+ $(,)?) => { $(assert_not_impl_any!($type: Send);)+ };
}

macro_rules! neither {
    ($($type:ty),+ $(,)?) => { $(assert_not_impl_any!($type: Send, Sync);)+ };
}

// The frame arena.
send_and_sync! {
    FrameArena, OwnedLease, ScratchStack, Collector<u8>, FrameRef<[String]>, FrameMut<str>,
    FrameSettings, Limit, MainFrame, FixedStep, RenderFrame, Lasting<2>,
}
send_only!(Lane<'static>, Region<'static>, Appender<'static, u8>);
neither! {
    FrameVec<'static, u8>, IntoIter<'static, u8, Region<'static>>, FrameString<'static>,
    FrameMap<'static, u8, u8>, FrameSet<'static, u8>, TableMemory<'static>,
}
assert_impl_all!(FrameRef<[String]>: Copy, Default);
assert_impl_all!(FrameMut<str>: Default);
assert_not_impl_any!(FrameRef<u8>: Deref);
assert_not_impl_any!(FrameMut<u8>: Clone, Deref);
assert_not_impl_any!(Lane<'static>: Clone, DerefMut);
assert_not_impl_any!(Region<'static>: Clone);

// The shared stack and the inline arena.
send_and_sync! {
    SharedStack, Gather<'static, u32>, ArenaVec<'static, u8, SharedStack>,
    IntoIter<'static, u8, SharedStack>, InlineStats,
}
send_only!(InlineArena<'static>, ArenaVec<'static, Cell<u8>, SharedStack>);
neither! {
    InlineBox<'static, u8>, ArenaVec<'static, u8, InlineArena<'static>>,
    ArenaVec<'static, Rc<u8>, SharedStack>, IntoIter<'static, Rc<u8>, SharedStack>,
}
assert_not_impl_any!(SharedStack: Clone);

// The slab, pools and the stable vector, whose values decide.
send_and_sync! {
    Slab, SlabBox<[u8]>, ArenaVec<'static, u8, Slab>, SlabStats, ClassStats, Pool<String>,
    ParticlePool<String>, Spawner<'static, String>, PoolHandle<Rc<u8>>, PoolFull<u8>, PoolSettings,
    WhenFull, Handles, NoHandles, PoolStats, StableVec<u8>, PageSettings, Trim,
}
send_only!(SlabBox<Cell<u8>>, Pool<Cell<u8>>, StableVec<Cell<u8>>, Spawner<'static, Cell<u8>>);
not_send! {
    SlabBox<MutexGuard<'static, u8>>, Pool<MutexGuard<'static, u8>>, StableVec<MutexGuard<'static, u8>>,
}
neither! {
    SlabBox<Rc<u8>>, Pool<Rc<u8>>, Spawner<'static, Rc<u8>>, PoolFull<Rc<u8>>, StableVec<Rc<u8>>,
}
// A shared pool takes values in through `spawn`.
assert_not_impl_any!(Pool<MutexGuard<'static, u8>>: Sync);
assert_impl_all!(SlabBox<[u8]>: Unpin);
assert_impl_all!(PoolHandle<Rc<u8>>: Copy, Eq, Hash, Default);
assert_impl_all!(PoolFull<fn()>: Error);

// The streaming heap and packets.
send_and_sync! {
    StreamingHeap, Segment<[u8]>, Marker, End, Placement, StreamSettings, StreamStats, EndStats,
    LoadSink, LoadFinished, LoadError, LoadFailure, Progress, SegmentState, Packet,
    PacketWriter<'static>, PacketView<'static>, Record<'static>, MalformedPacket,
}
#[cfg(feature = "mmap")]
send_and_sync!(MapMode);
assert_impl_all!(Segment<[u8]>: Copy);
assert_impl_all!(Marker: Copy);
assert_impl_all!(LoadError: Error);

// Errors, counters and reports.
send_and_sync! {
    OutOfMemory, Shortage, ArenaStats, Counters, Counter, CountingAllocator, HeapCalls, User, Share,
    Part, MemoryReport, AllocatorReport, PartReport, Suggestion, Unit,
}
not_send!(Zone);
assert_impl_all!(ZoneSite: Sync);
assert_impl_all!(OutOfMemory: Error);

#[cfg(feature = "bevy")]
mod bevy {
    use super::*;

    send_and_sync! {
        FrameMemoryPlugin, PoolPlugin<u8>, SlabPlugin, StreamingHeapPlugin, FrameReset, FixedFrameReset,
        FrameResetSystems, MergeSpawnsSystems, StreamingSystems,
    }
    send_and_sync!(MemoryDiagnosticsPlugin, Meters);
    #[cfg(feature = "audit")]
    send_and_sync!(HeapAuditPlugin, HeapAudit, AuditReport, AuditRow, Culprit);
    send_only!(Frame<'static>);
}
