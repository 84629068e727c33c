//! Inserting a streaming heap, running its loads on the IO task pool, and updating it.

use std::iter;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_tasks::IoTaskPool;

use super::meters::insert_measured;
use crate::{
    LoadFinished, Segment, StreamSettings, StreamingHeap,
    error::OrPanic,
    stream::{Driver, Spawn},
};

/// This many loads can finish in one frame without the message queue growing.
const MESSAGE_ROOM: usize = 32;

/// The system in `PreUpdate` that collects loads, writes [`LoadFinished`], compacts and trims.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamingSystems;

/// Inserts a [`StreamingHeap`], and updates it in each frame.
///
/// Loads run on Bevy's `IoTaskPool`. If there is none, or Bevy's `multi_threaded` feature is off, so
/// that the pool would run them within the frame, they run on two threads of the heap's own.
///
/// ```
/// use bevy_app::prelude::*;
/// use bevy_frame_memory::prelude::*;
///
/// App::new().add_plugins(StreamingHeapPlugin::with_capacity(100 << 20)).update();
/// ```
///
/// # Panics
/// When it is added, if the system refuses the block.
#[derive(Debug)]
pub struct StreamingHeapPlugin {
    settings: StreamSettings,
}

impl StreamingHeapPlugin {
    /// A heap of `bytes`, with the default settings.
    pub fn with_capacity(bytes: usize) -> Self {
        Self::new(StreamSettings::with_capacity(bytes))
    }

    /// A heap with these settings.
    pub fn new(settings: StreamSettings) -> Self {
        Self { settings }
    }
}

impl Plugin for StreamingHeapPlugin {
    fn build(&self, app: &mut App) {
        let mut heap = StreamingHeap::new(self.settings).or_panic();
        heap.prefer_pool(io_pool);
        insert_measured(app, heap)
            .add_message::<LoadFinished>()
            .add_systems(PreStartup, prepare)
            .add_systems(PreUpdate, update.in_set(StreamingSystems));
        make_room(&mut app.world_mut().resource_mut());
    }
}

fn io_pool() -> Option<Spawn> {
    let spawn: Spawn = |driver: Driver| IoTaskPool::get().spawn(async { driver.run() }).detach();
    let has_threads = IoTaskPool::try_get().is_some_and(|pool| pool.thread_num() > 0);
    (bevy_tasks::cfg::multi_threaded!() && has_threads).then_some(spawn)
}

/// Grows both of the queue's buffers, which it has no call for. The disk decides in which frame a load
/// finishes, so that frame should not allocate.
fn make_room(messages: &mut Messages<LoadFinished>) {
    let filler = LoadFinished { segment: Segment::default(), result: Ok(()) };
    for _ in 0..2 {
        messages.write_batch(iter::repeat_n(filler.clone(), MESSAGE_ROOM));
        messages.update();
    }
    messages.clear();
}

fn prepare(mut heap: If<ResMut<StreamingHeap>>) {
    heap.prepare_to_load();
}

fn update(mut heap: If<ResMut<StreamingHeap>>, mut messages: MessageWriter<LoadFinished>) {
    // Upkeep changes nothing that a handle shows, unless a load has finished.
    let mut finished = false;
    for message in heap.0.bypass_change_detection().update() {
        messages.write(message);
        finished = true;
    }
    if finished {
        heap.0.set_changed();
    }
}
