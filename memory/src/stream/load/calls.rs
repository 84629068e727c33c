//! Starting loads, following them, and collecting them.

use std::{
    fs::{self, File},
    io::{self, Read},
    mem,
    path::Path,
    sync::Arc,
};

use bytemuck::Pod;

use super::{
    Load, LoadError, LoadFailure, LoadFinished, LoadSink, Progress, SegmentState, discard,
    job::Job, sink::Transfer,
};
use crate::{Placement, Segment, StreamingHeap, stream::slots::Content, zone};

impl StreamingHeap {
    /// Starts reading a file into a new segment, in the background. The space is taken now, and the
    /// segment can be read once [`Self::update`] or [`Self::wait`] has collected it.
    /// [`Self::unload`] cancels it.
    ///
    /// This thread asks the file system for the length. Where even that may be slow, use [`Self::load_exact`].
    ///
    /// ```no_run
    /// # use bevy_frame_memory::prelude::*;
    /// # let mut heap = StreamingHeap::with_capacity(1 << 20).unwrap();
    /// let heights: Segment<[f32]> = heap.load(End::Level, "tiles/3_7.bin")?;
    /// heap.wait(heights)?;
    /// assert!(heap.get(heights).is_some());
    /// # Ok::<(), LoadError>(())
    /// ```
    pub fn load<T: Pod>(
        &mut self,
        at: impl Into<Placement>,
        path: impl AsRef<Path>,
    ) -> Result<Segment<[T]>, LoadError> {
        let path = path.as_ref();
        let file = fs::metadata(path).map_err(|error| LoadError::new(Some(path.into()), error))?;
        self.load_exact(at, path, file.len().try_into().unwrap_or(usize::MAX))
    }

    /// [`Self::load`] for a file known to have `bytes` bytes. This thread does not touch the file
    /// system. If the file is missing, shorter or longer, the load fails and its space comes back.
    pub fn load_exact<T: Pod>(
        &mut self,
        at: impl Into<Placement>,
        path: impl AsRef<Path>,
        bytes: usize,
    ) -> Result<Segment<[T]>, LoadError> {
        let path: Arc<Path> = path.as_ref().into();
        self.start(at.into(), bytes, Some(Arc::clone(&path)), async move |mut sink| {
            sink.read(File::open(path)?).await
        })
    }

    /// [`Self::load_exact`] from a reader, which must end after `bytes` bytes. For a part of a longer
    /// one, use [`Read::take`].
    pub fn load_reader<T: Pod>(
        &mut self,
        at: impl Into<Placement>,
        reader: impl Read + Send + 'static,
        bytes: usize,
    ) -> Result<Segment<[T]>, LoadError> {
        self.load_with(at, bytes, async move |mut sink| sink.read(reader).await)
    }

    /// [`Self::load_exact`] from anything asynchronous, such as a Bevy asset source. `fill` runs in the
    /// background, and must put exactly `bytes` bytes in the sink.
    ///
    /// ```
    /// # use bevy_frame_memory::prelude::*;
    /// # let mut heap = StreamingHeap::with_capacity(1 << 20).unwrap();
    /// # async fn open() -> std::io::Result<&'static [u8]> { Ok(b"tile") }
    /// let tile: Segment<[u8]> = heap.load_with(End::Level, 4, |mut sink| async move {
    ///     sink.read_async(open().await?).await
    /// })?;
    /// heap.wait(tile)?;
    /// assert_eq!(heap.get(tile).unwrap(), b"tile");
    /// # Ok::<(), LoadError>(())
    /// ```
    pub fn load_with<T: Pod, F: Future<Output = io::Result<()>> + Send + 'static>(
        &mut self,
        at: impl Into<Placement>,
        bytes: usize,
        fill: impl FnOnce(LoadSink) -> F + Send + 'static,
    ) -> Result<Segment<[T]>, LoadError> {
        self.start(at.into(), bytes, None, fill)
    }

    fn start<T: Pod, F: Future<Output = io::Result<()>> + Send + 'static>(
        &mut self,
        at: Placement,
        bytes: usize,
        path: Option<Arc<Path>>,
        fill: impl FnOnce(LoadSink) -> F + Send + 'static,
    ) -> Result<Segment<[T]>, LoadError> {
        if !bytes.is_multiple_of(size_of::<T>()) {
            return Err(LoadError::new(path, LoadFailure::Ragged { bytes, value: size_of::<T>() }));
        }
        let segment = self
            .allocate(at, bytes, Content::Loading)
            .map_err(|error| LoadError::new(path.clone(), LoadFailure::OutOfMemory(error)))?;
        let transfer = Transfer::new(self.block.lend(segment.slot));
        let sink = LoadSink(Arc::clone(&transfer));
        let work = Box::pin(async move { fill(sink).await });
        let job = Job::new(Arc::clone(self.loads.queue()), transfer, work);
        self.loads.add(Load { segment: segment.cast(), path, job });
        Ok(segment)
    }

    /// Finishes the segment's load now, on this thread, so that a replay can apply it on a set frame.
    /// Afterwards the segment can be read, or its space is free; other loads are left as they are.
    /// The next [`Self::update`] still reports it. For a segment that is ready, it returns at once.
    pub fn wait<T: ?Sized>(&mut self, segment: Segment<T>) -> Result<(), LoadError> {
        if let Some(index) = self.loads.index_of(segment.cast()) {
            zone!("memory: wait for load");
            let job = &self.loads.running[index].job;
            job.queue.finish(job);
            self.collect(index);
        }
        match self.state(segment) {
            SegmentState::Ready => Ok(()),
            SegmentState::Failed(error) => Err(error),
            _ => Err(LoadError::new(None, LoadFailure::Absent)),
        }
    }

    /// Whether the segment is loading, and how far it has got; or else what became of it.
    pub fn state<T: ?Sized>(&self, segment: Segment<T>) -> SegmentState {
        let load = || self.loads.index_of(segment.cast()).map(|index| &self.loads.running[index]);
        let state = match self.slots.get(segment) {
            Some(Content::Loading) => {
                load().map(|load| SegmentState::Loading(load.job.transfer.progress()))
            }
            Some(Content::Cancelled) => load().map(|load| {
                SegmentState::Failed(LoadError::new(load.path.clone(), LoadFailure::Cancelled))
            }),
            Some(_) => Some(SegmentState::Ready),
            None => (self.loads.failures.iter())
                .find(|(failed, _)| *failed == segment)
                .map(|(_, error)| SegmentState::Failed(error.clone())),
        };
        state.unwrap_or(SegmentState::Absent)
    }

    /// The sum over the loads that have not been collected.
    pub fn progress(&self) -> Progress {
        let each = self.loads.running.iter().map(|load| load.job.transfer.progress());
        each.fold(Progress::default(), |sum, one| Progress {
            loaded: sum.loaded + one.loaded,
            total: sum.total + one.total,
        })
    }

    pub(in crate::stream) fn collect_loads(&mut self) {
        if let Some(queue) = &self.loads.queue {
            queue.help();
        }
        let mut index = 0;
        while index < self.loads.len() {
            index += usize::from(!self.collect(index));
        }
    }

    /// Ends the load at `index` if it has stopped writing, and returns whether it had.
    fn collect(&mut self, index: usize) -> bool {
        let Some((window, mut result)) = self.loads.running[index].job.take_outcome() else {
            return false;
        };
        let Load { segment, path, .. } = self.loads.running.remove(index);
        self.block.take_back(window);
        match self.slots.get_mut(segment).expect("a load keeps its slot") {
            Content::Cancelled => discard(mem::replace(&mut result, Err(LoadFailure::Cancelled))),
            content => *content = Content::Ready,
        }
        match result {
            Ok(()) => self.note_change(),
            Err(_) => self.release(segment.slot),
        }
        let result = result.map_err(|failure| LoadError::new(path, failure));
        self.loads.report(LoadFinished { segment, result });
        true
    }

    /// Has loads run on the pool that `find_pool` gives, if by the first load it gives one.
    #[cfg(feature = "bevy")]
    pub(crate) fn prefer_pool(&mut self, find_pool: fn() -> Option<super::Spawn>) {
        self.loads.find_pool = Some(find_pool);
    }

    /// Starts any threads now, and spares the first load the wait.
    #[cfg(feature = "bevy")]
    pub(crate) fn prepare_to_load(&mut self) {
        self.loads.queue();
    }
}
