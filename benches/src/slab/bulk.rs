//! Many small allocations, and then as many frees.
//!
//! Invariant: the bare list's links point into its own blocks, and it never runs out.

use std::{alloc::System, hint::black_box, ptr};

use bevy_frame_memory::prelude::*;

use crate::{
    heaps::{self, allocate_then_free},
    race::{Contender, Race, Row, Unit, timed},
};

const COUNT: usize = 500_000;

type Item = [u64; 2];

fn item(index: usize) -> Item {
    [index as u64; 2]
}

pub fn run() -> Vec<Row> {
    let (slab, mut live) = (Slab::default(), Vec::with_capacity(COUNT));
    let ours = timed(move || {
        live.extend((0..COUNT).map(|index| slab.boxed(item(index))));
        black_box(&mut live).drain(..).for_each(drop);
    });
    let race = Race::new(Unit::each_of(COUNT), ours)
        .against("a bare free list", None, bare_free_list())
        .against(heaps::SYSTEM, Some(3.5), allocate_then_free(System, COUNT, item));
    #[cfg(feature = "peers")]
    let race =
        race.against("mimalloc", Some(1.4), allocate_then_free(mimalloc::MiMalloc, COUNT, item));
    race.run()
}

/// One size and one thread, with no checks, and its head in a register.
fn bare_free_list() -> Contender<'static> {
    /// # Safety
    /// `block` must be unused.
    unsafe fn push(head: &mut *mut Item, block: *mut Item) {
        // SAFETY: the caller's promise.
        unsafe { block.cast::<*mut Item>().write(*head) };
        *head = block;
    }

    let (mut blocks, mut live) = (vec![item(0); COUNT], Vec::with_capacity(COUNT));
    let (start, mut first) = (blocks.as_mut_ptr(), ptr::null_mut());
    // SAFETY: each block is within the vector, and is pushed once.
    (0..COUNT).for_each(|index| unsafe { push(&mut first, start.add(index)) });
    timed(move || {
        let (_kept_alive, mut head) = (&blocks, first);
        // SAFETY: the list has `COUNT` blocks.
        live.extend((0..COUNT).map(|index| unsafe {
            let block = head;
            head = block.cast::<*mut Item>().read();
            block.write(item(index));
            block
        }));
        // SAFETY: each block leaves `live`.
        black_box(&mut live).drain(..).for_each(|block| unsafe { push(&mut head, block) });
        first = head;
    })
}
