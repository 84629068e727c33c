//! Programs that must not compile. Each differs by its last lines from one that does.

/// Declares `refused!` for programs that begin with `$allocator`. That in turn declares a test that
/// compiles as it is, and a twin with `$misuse` appended that must not.
macro_rules! misuses_of {
    ($allocator:literal) => {
        macro_rules! refused {
            ($name:ident, $error:literal, $setup:literal, $misuse:literal) => {
                #[doc = concat!("```\nuse bevy_frame_memory::*;\n", $allocator, "\n", $setup, "\n```")]
                #[doc = concat!("```compile_fail,", $error, "\nuse bevy_frame_memory::*;")]
                #[doc = concat!($allocator, "\n", $setup, "\n", $misuse, "\n```")]
                mod $name {}
            };
        }
    };
}

mod frame;
mod others;
