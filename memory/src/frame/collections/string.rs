//! Invariant: the bytes are always valid UTF-8.

use std::{fmt, ops::Deref};

use super::FrameVec;
use crate::{OutOfMemory, Region, error::OrPanic};

/// A growable string in a [`Region`]. It dereferences to `str`.
///
/// ```
/// use std::fmt::Write;
/// # let arena = bevy_frame_memory::FrameArena::default();
/// # let frame = arena.lane();
///
/// let mut label = frame.string();
/// label.push_str("wave ");
/// write!(label, "{}", 3)?;
/// assert_eq!(label, "wave 3");
/// # Ok::<(), std::fmt::Error>(())
/// ```
#[derive(Clone)]
pub struct FrameString<'r>(FrameVec<'r, u8>);

impl Region<'_> {
    /// An empty string, which allocates when it is first added to.
    #[inline]
    pub fn string(&self) -> FrameString<'_> {
        FrameString(self.vec())
    }
}

impl<'r> FrameString<'r> {
    /// The text so far.
    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: only whole `str`s are appended, and only whole characters removed.
        unsafe { str::from_utf8_unchecked(&self.0) }
    }

    /// Finishes the string, and frees its spare room.
    #[inline]
    pub fn into_str(self) -> &'r mut str {
        // SAFETY: as in `as_str`.
        unsafe { str::from_utf8_unchecked_mut(self.0.into_slice()) }
    }

    /// Appends a character.
    #[inline]
    #[track_caller]
    pub fn push(&mut self, character: char) {
        self.try_push(character).or_panic();
    }

    /// [`Self::push`], returning an error when memory runs out.
    #[inline]
    pub fn try_push(&mut self, character: char) -> Result<(), OutOfMemory> {
        self.try_push_str(character.encode_utf8(&mut [0; 4]))
    }

    /// Appends `text`.
    #[inline]
    #[track_caller]
    pub fn push_str(&mut self, text: &str) {
        self.try_push_str(text).or_panic();
    }

    /// [`Self::push_str`], returning an error and changing nothing when memory runs out.
    #[inline]
    pub fn try_push_str(&mut self, text: &str) -> Result<(), OutOfMemory> {
        self.0.try_append_bytes(text.as_bytes())
    }

    /// Appends formatted text, until it ends or memory runs out.
    pub fn try_write_fmt(&mut self, text: fmt::Arguments<'_>) -> Result<(), OutOfMemory> {
        struct Fallible<'a, 'r>(&'a mut FrameString<'r>, Result<(), OutOfMemory>);
        impl fmt::Write for Fallible<'_, '_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0.try_push_str(text).map_err(|error| {
                    self.1 = Err(error);
                    fmt::Error
                })
            }
        }
        let mut writer = Fallible(self, Ok(()));
        let formatted = fmt::write(&mut writer, text);
        writer.1?;
        formatted.expect("a formatting trait returned an error of its own");
        Ok(())
    }

    /// Makes room for at least `additional` more bytes, or returns an error and changes nothing.
    #[inline]
    pub fn try_reserve(&mut self, additional: usize) -> Result<(), OutOfMemory> {
        self.0.try_reserve(additional)
    }

    /// Removes the last character.
    pub fn pop(&mut self) -> Option<char> {
        let last = self.chars().next_back()?;
        self.truncate(self.len() - last.len_utf8());
        Some(last)
    }

    /// Keeps the first `len` bytes.
    ///
    /// # Panics
    /// If that would cut a character in two.
    #[track_caller]
    pub fn truncate(&mut self, len: usize) {
        assert!(
            len >= self.len() || self.is_char_boundary(len),
            "byte {len} is inside a character"
        );
        self.0.truncate(len);
    }

    /// Removes all the text, and keeps the room.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Deref for FrameString<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for FrameString<'_> {
    fn as_ref(&self) -> &str {
        self
    }
}

impl fmt::Write for FrameString<'_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl<Other: AsRef<str> + ?Sized> PartialEq<Other> for FrameString<'_> {
    fn eq(&self, other: &Other) -> bool {
        self.as_str() == other.as_ref()
    }
}

impl fmt::Display for FrameString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}

impl fmt::Debug for FrameString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
