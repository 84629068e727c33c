//! The inline arena.

mod support;

use std::{alloc::Layout, mem::MaybeUninit, ptr::NonNull};

use bevy_frame_memory::{
    InlineArena, InlineBox, Shortage, allocator_api2::alloc::Allocator, hashbrown::HashSet,
};
use support::{DropLog, heap_calls, panic_message};

#[repr(align(64))]
struct Buffer<const N: usize>([MaybeUninit<u8>; N]);

fn buffer<const N: usize>() -> Buffer<N> {
    Buffer([MaybeUninit::uninit(); N])
}

/// A block of any layout, filled with one byte.
struct Block {
    start: NonNull<u8>,
    layout: Layout,
    mark: u8,
}

impl Block {
    fn layout(random: &mut fastrand::Rng) -> Layout {
        Layout::from_size_align(random.usize(..40), 1 << random.u8(..7)).unwrap()
    }

    fn new(arena: &InlineArena, random: &mut fastrand::Rng) -> Self {
        let layout = Self::layout(random);
        Self::marked(arena.allocate(layout).unwrap().cast(), layout, random.u8(..))
    }

    fn marked(start: NonNull<u8>, layout: Layout, mark: u8) -> Self {
        assert_eq!(start.addr().get() % layout.align(), 0);
        // SAFETY: the block has just been allocated with this size.
        unsafe { start.write_bytes(mark, layout.size()) };
        Self { start, layout, mark }
    }

    fn check(&self, len: usize) {
        // SAFETY: the block is live, and at least this much of it was written.
        let bytes = unsafe { std::slice::from_raw_parts(self.start.as_ptr(), len) };
        assert!(bytes.iter().all(|&byte| byte == self.mark));
    }

    fn resize(self, arena: &InlineArena, new: Layout) -> Self {
        // SAFETY: the block is the arena's, and each call has the sizes that it needs.
        let resized = unsafe {
            match new.size() >= self.layout.size() {
                true => arena.grow(self.start, self.layout, new),
                false => arena.shrink(self.start, self.layout, new),
            }
        };
        let start = resized.unwrap().cast();
        Self { start, ..self }.check(new.size().min(self.layout.size()));
        Self::marked(start, new, !self.mark)
    }

    fn free(self, arena: &InlineArena) {
        self.check(self.layout.size());
        // SAFETY: the block is the arena's, and this consumes it.
        unsafe { arena.deallocate(self.start, self.layout) };
    }
}

#[test]
fn freeing_newest_first_reclaims_every_byte_whatever_the_alignments() {
    for seed in 0..200 {
        let (mut random, mut buffer) = (fastrand::Rng::with_seed(seed), buffer::<{ 32 << 10 }>());
        let arena = InlineArena::new(&mut buffer.0[random.usize(..64)..]);
        let mut blocks = Vec::new();
        for _ in 0..200 {
            if random.u8(..5) < 3 {
                blocks.push((arena.stats().used, Block::new(&arena, &mut random)));
            } else if let Some((used_before, block)) = blocks.pop() {
                block.free(&arena);
                assert_eq!(arena.stats().used, used_before, "seed {seed}");
            }
        }
        assert_eq!(arena.stats().out_of_order_frees, 0);
    }
}

#[test]
fn blocks_stay_intact_in_any_order_and_across_the_heap() {
    for seed in 0..200 {
        let (mut random, mut buffer) = (fastrand::Rng::with_seed(seed), buffer::<512>());
        let arena = InlineArena::with_heap_fallback(&mut buffer.0[random.usize(..512)..]);
        let mut blocks = Vec::new();
        for _ in 0..300 {
            if blocks.is_empty() || random.u8(..3) == 0 {
                blocks.push(Block::new(&arena, &mut random));
                continue;
            }
            let index = if random.bool() { blocks.len() - 1 } else { random.usize(..blocks.len()) };
            match (blocks.remove(index), random.bool()) {
                (block, true) => block.free(&arena),
                (block, false) => blocks.push(block.resize(&arena, Block::layout(&mut random))),
            }
        }
        blocks.into_iter().for_each(|block| block.free(&arena));
        let stats = arena.stats();
        assert!(stats.used == 0 && stats.peak <= stats.retained, "seed {seed}: {stats:?}");
    }
}

#[test]
fn a_free_out_of_order_is_counted_and_reclaimed_once_the_buffer_is_empty() {
    let mut buffer = buffer::<64>();
    let arena = InlineArena::new(&mut buffer.0);
    let [first, second, third] = [1_u64, 2, 3].map(|value| arena.boxed(value));
    drop(second);
    assert_eq!((arena.stats().used, arena.stats().out_of_order_frees), (24, 1));
    drop(third);
    assert_eq!((arena.stats().used, *first), (16, 1));
    drop(first);
    let stats = arena.stats();
    assert_eq!((stats.used, stats.peak, stats.out_of_order_frees), (0, 24, 1));
}

#[test]
fn running_out_is_an_error_or_the_same_panic_and_loses_nothing() {
    let mut buffer = buffer::<64>();
    let arena = InlineArena::new(&mut buffer.0);
    let mut vec = arena.vec();
    vec.reserve_exact(16);
    vec.extend([1_u8; 16]);
    let error = vec.try_reserve(84).unwrap_err();
    assert_eq!((error.requested, error.used, error.shortage), (100, 16, Shortage::Limit(64)));
    assert_eq!(arena.try_boxed_slice(&[0_u8; 100]).unwrap_err(), error);
    assert_eq!(panic_message(|| arena.boxed([0_u8; 100])), error.to_string());
    assert_eq!(panic_message(|| vec.reserve_exact(84)), error.to_string());

    vec.try_reserve(48).unwrap();
    assert_eq!((&vec[..], vec.capacity()), (&[1; 16][..], 64));
    assert_eq!((arena.stats().refusals, arena.stats().fallbacks), (4, 0));
}

#[test]
fn the_heap_is_used_only_for_what_does_not_fit_and_is_freed() {
    let mut buffer = buffer::<512>();
    let arena = InlineArena::with_heap_fallback(&mut buffer.0);
    let inside = heap_calls(|| {
        let mut set = HashSet::with_hasher_in(std::hash::RandomState::new(), &arena);
        set.extend(0..10_u32);
        assert_eq!(set.len(), 10);
    });
    assert_eq!((inside, arena.stats().fallbacks), (Default::default(), 0));

    let outside = heap_calls(|| assert_eq!(arena.boxed_filled(513, 7_u8)[..], [7; 513]));
    assert_eq!(outside, heap_calls(|| drop(std::hint::black_box(vec![7_u8; 513]))));
    assert_eq!(arena.stats().fallbacks, 1);
}

#[test]
fn values_are_dropped_with_their_owners_or_when_refused() {
    let (mut buffer, log) = (buffer::<128>(), DropLog::default());
    let arena = InlineArena::new(&mut buffer.0);
    let (boxed, mut vec) = (arena.boxed(log.token(1)), arena.vec());
    vec.push(log.token(2));
    assert!(arena.try_boxed((log.token(3), [0_u8; 128])).is_err());
    drop((vec, boxed));
    assert_eq!((log.take(), arena.stats().used), (vec![3, 2, 1], 0));
}

#[test]
fn extreme_sizes_are_met_or_refused() {
    let most = isize::MAX as usize;
    let arena = InlineArena::with_heap_fallback(&mut []);
    assert_eq!(arena.boxed_filled(usize::MAX, ()).len(), usize::MAX);
    assert_eq!(arena.stats().fallbacks, 0);
    assert_eq!(arena.try_boxed_filled(most, 0_u8).unwrap_err().shortage, Shortage::System);
    assert_eq!(arena.try_boxed_filled(most, 0_u16).unwrap_err().shortage, Shortage::Overflow);

    let mut buffer = buffer::<64>();
    let arena = InlineArena::new(&mut buffer.0[1..]);
    let _padded = (arena.boxed(0_u16), arena.boxed(0_u8));
    assert_eq!(arena.try_boxed_filled(most / 8, 0_u64).unwrap_err().shortage, Shortage::Limit(63));
}

#[test]
fn a_box_frees_its_block_if_its_value_leaves_or_its_destructor_panics() {
    let (mut buffer, log) = (buffer::<128>(), DropLog::default());
    let arena = InlineArena::new(&mut buffer.0);
    let moved = InlineBox::into_inner(arena.boxed(log.token(1)));
    assert_eq!(panic_message(|| drop(arena.boxed(log.bomb(2)))), "bomb 2");
    assert_eq!((log.take(), moved.id, arena.stats().used), (vec![2], 1, 0));
}
