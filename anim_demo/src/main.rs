//! The `anim_demo` command.

#![forbid(unsafe_code)]

use std::process::ExitCode;

use bevy_frame_memory::CountingAllocator;

#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new(std::alloc::System);

fn main() -> ExitCode {
    anim_demo::cli::main(&HEAP)
}
