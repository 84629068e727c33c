//! The way from a reader into a segment's bytes.

use std::{
    fmt,
    future::poll_fn,
    io::{self, ErrorKind, Read},
    pin::Pin,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
};

use futures_io::AsyncRead;

use super::{LoadFailure, Progress, discard};
use crate::{stream::block::Window, sync::lock};

/// After each read of at most this, the other loads get a turn and cancellation is noticed.
const CHUNK: usize = 1 << 20;

/// What a sink shares with its job. The job takes the window away when it ends, so a sink that
/// outlives its load can write nothing.
pub(super) struct Transfer {
    window: Mutex<Option<Window>>,
    loaded: AtomicUsize,
    total: usize,
    overflowed: AtomicBool,
}

impl Transfer {
    pub fn new(mut window: Window) -> Arc<Self> {
        let (total, loaded, overflowed) = (window.bytes().len(), 0.into(), false.into());
        Arc::new(Self { window: Mutex::new(Some(window)), loaded, total, overflowed })
    }

    pub fn progress(&self) -> Progress {
        Progress { loaded: self.loaded.load(Relaxed), total: self.total }
    }

    /// Ends the writing, and judges the length if the load's own `result` is good.
    pub fn close(&self, result: Result<(), LoadFailure>) -> (Window, Result<(), LoadFailure>) {
        let window = lock(&self.window).take().expect("a job ends once");
        let progress = self.progress();
        let result = match result {
            own if self.overflowed.load(Relaxed) => {
                discard(own);
                Err(LoadFailure::TooLong(self.total))
            }
            Ok(()) if progress.loaded < progress.total => Err(LoadFailure::TooShort(progress)),
            result => result,
        };
        (window, result)
    }
}

/// The bytes of a segment, as [`StreamingHeap::load_with`](crate::StreamingHeap::load_with) gives them
/// to be filled. Each reader is read to its end, and goes after the one before.
pub struct LoadSink(pub(super) Arc<Transfer>);

impl LoadSink {
    /// Reads an asynchronous reader, such as that of a Bevy asset source, straight into the segment.
    pub async fn read_async(&mut self, mut reader: impl AsyncRead + Unpin) -> io::Result<()> {
        poll_fn(|cx| self.poll_chunk(cx, |cx, bytes| Pin::new(&mut reader).poll_read(cx, bytes)))
            .await
    }

    /// Reads a blocking reader straight into the segment.
    pub async fn read(&mut self, mut reader: impl Read) -> io::Result<()> {
        poll_fn(|cx| self.poll_chunk(cx, |_, bytes| Poll::Ready(reader.read(bytes)))).await
    }

    fn poll_chunk(
        &mut self,
        cx: &mut Context<'_>,
        read: impl FnOnce(&mut Context<'_>, &mut [u8]) -> Poll<io::Result<usize>>,
    ) -> Poll<io::Result<()>> {
        let transfer = &*self.0;
        let mut window = lock(&transfer.window);
        let window = window.as_mut().ok_or_else(|| io::Error::other("the load has ended"))?;
        let Progress { loaded, total } = transfer.progress();
        // Only asking for more shows whether a reader ends where it should.
        let mut probe = [0];
        let bytes = match total - loaded {
            0 => &mut probe,
            left => &mut window.bytes()[loaded..][..left.min(CHUNK)],
        };
        match ready!(read(cx, bytes)) {
            Ok(0) => return Poll::Ready(Ok(())),
            Ok(count) if count > bytes.len() => {
                let lie = io::Error::other("the reader claims more bytes than it had room for");
                return Poll::Ready(Err(lie));
            }
            Ok(_) if loaded == total => {
                transfer.overflowed.store(true, Relaxed);
                return Poll::Ready(Err(ErrorKind::FileTooLarge.into()));
            }
            Ok(count) => transfer.loaded.store(loaded + count, Relaxed),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Poll::Ready(Err(error)),
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}

impl fmt::Debug for LoadSink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LoadSink").field(&self.0.progress()).finish()
    }
}
