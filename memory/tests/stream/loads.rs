use std::{
    fmt,
    future::pending,
    io::{self, ErrorKind, Read},
    panic::panic_any,
    sync::mpsc,
};

use bevy_frame_memory::{LoadFailure, Progress, prelude::*};

use crate::{
    sources::{Reader, TempFile, eventually, gated, noise},
    support::MB,
};

fn heap() -> StreamingHeap {
    StreamingHeap::with_capacity(8 * MB).unwrap()
}

/// The error of a load that must fail, be reported once and give its space back.
fn failure(
    start: impl FnOnce(&mut StreamingHeap) -> Result<Segment<[u8]>, LoadError>,
) -> LoadError {
    let mut heap = heap();
    let segment = start(&mut heap).unwrap();
    let mut reports = Vec::new();
    eventually(|| {
        reports.extend(heap.update());
        heap.stats().loads == 0
    });
    assert!(
        matches!(&reports[..], [report] if report.segment == segment && report.result.is_err())
    );
    assert_eq!((heap.get(segment), heap.stats().free), (None, 8 * MB));
    heap.wait(segment).unwrap_err()
}

#[test]
fn files_of_any_length_arrive_whole_at_either_end() {
    let mut heap = heap();
    for (len, end) in [(0, End::Level), (3 * MB + 8, End::Level), (MB, End::Character)] {
        let bytes = noise(1, len);
        let file = TempFile::new(&bytes);
        let segment = heap.load::<u64>(end, &file).unwrap();
        assert!(heap.get(segment).is_none());
        heap.wait(segment).unwrap();
        assert!(heap.get(segment).is_some() && heap.get(segment.cast::<[u8]>()).unwrap() == bytes);
    }
    assert_eq!(heap.update().filter(|load| load.result.is_ok()).count(), 3);
}

#[test]
fn missing_short_and_oversized_files_return_their_space() {
    let file = TempFile::new(&[1; 100]);
    let missing = file.as_ref().with_extension("missing");
    let error = failure(|heap| heap.load_exact(End::Level, &missing, 100));
    assert!(
        matches!(&error.failure, LoadFailure::Io(error) if error.kind() == ErrorKind::NotFound)
    );
    assert!(error.to_string().contains(missing.to_str().unwrap()));
    let error = failure(|heap| heap.load_exact(End::Level, &file, 101));
    assert!(matches!(error.failure, LoadFailure::TooShort(Progress { loaded: 100, total: 101 })));
    let error = failure(|heap| heap.load_exact(End::Character, &file, 99));
    assert!(matches!(error.failure, LoadFailure::TooLong(99)));
}

#[test]
fn a_load_that_cannot_start_takes_nothing() {
    let (mut heap, file) = (StreamingHeap::with_capacity(99).unwrap(), TempFile::new(&[1; 100]));
    let refusal = |result: Result<(), LoadError>| result.unwrap_err().failure;
    assert!(matches!(
        refusal(heap.load::<u8>(End::Level, &file).map(drop)),
        LoadFailure::OutOfMemory(_)
    ));
    assert!(matches!(
        refusal(heap.load::<u64>(End::Level, &file).map(drop)),
        LoadFailure::Ragged { .. }
    ));
    let missing = file.as_ref().with_extension("missing");
    assert!(matches!(refusal(heap.load::<u8>(End::Level, missing).map(drop)), LoadFailure::Io(_)));
    assert_eq!((heap.stats().free, heap.stats().loads), (99, 0));
}

#[test]
fn a_reader_that_lies_or_panics_fails_only_its_own_load() {
    let error =
        failure(|heap| heap.load_reader(End::Level, Reader(|bytes| Ok(bytes.len() + 1)), 10));
    assert!(matches!(error.failure, LoadFailure::Io(_)));
    let error = failure(|heap| heap.load_reader(End::Level, Reader(|_| panic!("bad reader")), 10));
    assert!(matches!(error.failure, LoadFailure::Panicked));
}

#[test]
fn an_interrupted_read_is_tried_again() {
    let mut interruption = Some(ErrorKind::Interrupted.into());
    let reader = Reader(move |_| interruption.take().map_or(Ok(0), Err)).chain(&b"tile"[..]);
    let mut heap = heap();
    let segment = heap.load_reader::<u8>(End::Level, reader, 4).unwrap();
    heap.wait(segment).unwrap();
    assert_eq!(heap.get(segment).unwrap(), b"tile");
}

#[test]
fn both_ends_make_progress_at_once_while_other_segments_are_read() {
    let mut heap = heap();
    let resident = heap.push(End::Level, &5_u8).unwrap();
    let loads = [End::Level, End::Character].map(|end| {
        let (gate, reader) = gated();
        gate.send(30).unwrap();
        (heap.load_reader::<u8>(end, reader, 100).unwrap(), gate)
    });
    eventually(|| heap.progress() == Progress { loaded: 60, total: 200 });
    assert_eq!(heap.update().len(), 0);
    assert_eq!(heap.get(resident), Some(&5));
    for (segment, gate) in loads {
        assert!(matches!(heap.state(segment), SegmentState::Loading(Progress { loaded: 30, .. })));
        gate.send(70).unwrap();
        drop(gate);
        heap.wait(segment).unwrap();
        assert_eq!(heap.get(segment).unwrap(), [7; 100]);
    }
}

/// Starts a load of 100 bytes whose reader is stuck in `read` until the sender is dropped, and then
/// writes. The receiver is disconnected when the reader is dropped.
fn stuck(heap: &mut StreamingHeap) -> (Segment<[u8]>, mpsc::Sender<usize>, mpsc::Receiver<()>) {
    let ((gate, mut gated), (enter, entered)) = (gated(), mpsc::channel());
    let reader = Reader(move |bytes| {
        enter.send(()).unwrap();
        _ = gated.read(bytes)?;
        bytes.fill(9);
        Ok(1)
    });
    let segment = heap.load_reader(End::Level, reader, 100).unwrap();
    entered.recv().unwrap();
    (segment, gate, entered)
}

#[test]
fn a_cancelled_load_keeps_its_range_until_it_has_stopped_writing() {
    let mut heap = heap();
    let (segment, gate, _entered) = stuck(&mut heap);
    assert!(heap.clear(End::Level) == 1 && !heap.unload(segment));
    _ = heap.update();
    let next = heap.push_slice(End::Level, &[1_u8; 100]).unwrap();
    drop(gate);
    assert!(matches!(heap.wait(segment).unwrap_err().failure, LoadFailure::Cancelled));
    assert_eq!((heap.get(next).unwrap(), heap.stats().live()), (&[1; 100][..], 100));
}

#[test]
fn dropping_the_heap_neither_waits_for_a_load_nor_takes_its_memory_away() {
    let mut heap = heap();
    let (_, gate, entered) = stuck(&mut heap);
    drop(heap);
    drop(gate);
    assert_eq!(entered.iter().count(), 0, "the reader is dropped, and not read again");
}

#[test]
fn a_load_that_would_sleep_for_ever_can_be_cancelled() {
    let error = failure(|heap| {
        let segment = heap.load_with(End::Level, 10, |_| pending())?;
        heap.unload(segment);
        Ok(segment)
    });
    assert!(matches!(error.failure, LoadFailure::Cancelled));
}

#[test]
fn a_sink_that_outlives_its_load_writes_nothing() {
    let (sender, sinks) = mpsc::channel();
    let smuggle = async move |sink| sender.send(sink).map_err(|_| io::Error::other("gone"));
    let error = failure(|heap| heap.load_with(End::Level, 4, smuggle));
    assert!(matches!(error.failure, LoadFailure::TooShort(_)));
    assert!(bevy_tasks::block_on(sinks.recv().unwrap().read(&b"late"[..])).is_err());
}

#[test]
fn an_asynchronous_load_is_woken_from_another_thread() {
    let (mut heap, pool) = (heap(), bevy_tasks::TaskPoolBuilder::new().num_threads(1).build());
    let opened = pool.spawn(async {
        std::thread::sleep(std::time::Duration::from_millis(20));
        &b"tile"[..]
    });
    let fill = async move |mut sink: bevy_frame_memory::LoadSink| {
        sink.read_async(opened.await).await?;
        sink.read(&b"set"[..]).await
    };
    let segment: Segment<[u8]> = heap.load_with(End::Level, 7, fill).unwrap();
    heap.wait(segment).unwrap();
    assert_eq!(heap.get(segment).unwrap(), b"tileset");
}

#[derive(Debug)]
struct PanicsOnDrop;

impl Drop for PanicsOnDrop {
    fn drop(&mut self) {
        panic_any(Self);
    }
}

impl fmt::Display for PanicsOnDrop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an error that cannot be dropped")
    }
}

impl std::error::Error for PanicsOnDrop {}

#[test]
fn a_load_ends_even_if_its_panic_or_its_error_cannot_be_dropped() {
    let error = failure(|heap| heap.load_with(End::Level, 4, async |_| panic_any(PanicsOnDrop)));
    assert!(matches!(error.failure, LoadFailure::Panicked));

    let overflow = async |mut sink: bevy_frame_memory::LoadSink| {
        _ = sink.read(&b"too long"[..]).await;
        Err(io::Error::other(PanicsOnDrop))
    };
    let error = failure(|heap| heap.load_with(End::Level, 4, overflow));
    assert!(matches!(error.failure, LoadFailure::TooLong(4)));

    let error = failure(|heap| {
        let (ran, has_run) = mpsc::channel();
        let fail = async move |_| Err(io::Error::other((ran.send(()), PanicsOnDrop).1));
        let segment = heap.load_with(End::Level, 4, fail)?;
        has_run.recv().unwrap();
        heap.unload(segment);
        Ok(segment)
    });
    assert!(matches!(error.failure, LoadFailure::Cancelled));
}
