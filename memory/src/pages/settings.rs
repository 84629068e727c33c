//! How reserved memory is backed.

use super::Trim;

/// How an allocator on reserved address space takes memory from the system and gives it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PageSettings {
    /// When idle pages go back to the system.
    pub trim: Trim,
    /// Makes the whole capacity resident at start-up, so that no later use waits for a page fault.
    /// It is then never trimmed, except by `trim()`.
    pub prefault: bool,
    /// Asks for 2 MB pages, which are quicker to fault in and to scan. Memory then comes and goes in
    /// steps of that size. Only Linux with 4 KB pages offers them; elsewhere this does nothing.
    pub huge_pages: bool,
}

impl PageSettings {
    /// The policy in force.
    pub(crate) fn trim(self) -> Trim {
        if self.prefault { Trim::Never } else { self.trim }
    }
}
