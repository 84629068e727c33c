//! Finished values: text, slices, those with destructors, and scratch.

use std::{fmt::Write, hint::black_box, mem::MaybeUninit};

use bevy_frame_memory::{
    InlineArena,
    allocator_api2::{boxed::Box as BoxIn, vec::Vec as VecIn},
};
use blink_alloc::Blink;
use bumpalo::Bump;

use super::{ITEMS, frames, on_lane};
use crate::{
    heaps::{Adapter, FASTEST, Fastest},
    race::{Race, Unit, timed},
};

type Scoped = bump_scope::Bump;

/// Calls `make` for each index, and passes on what it makes, so that none can be left out.
#[inline(always)]
fn each<T>(count: usize, mut make: impl FnMut(usize) -> T) {
    (0..count).for_each(|index| _ = black_box(make(index)));
}

pub fn format(count: usize) -> Race<'static> {
    let scoped = move |bump: &mut Scoped| {
        each(count, |id| bump.alloc_fmt(format_args!("enemy {id} of {count}")).into_mut())
    };
    let reused = move |text: &mut String| each(count, |id| write!(text, "enemy {id} of {count}"));
    on_lane(count, move |lane| each(count, |id| lane.format(format_args!("enemy {id} of {count}"))))
        .against("bump-scope", None, frames(Scoped::new(), scoped, Scoped::reset))
        .against("one reused String", None, frames(String::new(), reused, String::clear))
}

pub fn copy(len: usize) -> Race<'static> {
    let (values, count) = (&[7_u32; 256][..len], ITEMS / len);
    on_lane(count, move |lane| each(count, |_| lane.alloc_slice(values)))
        .against(
            "bumpalo",
            None,
            frames(
                Bump::new(),
                move |bump| each(count, |_| bump.alloc_slice_copy(values)),
                Bump::reset,
            ),
        )
        .against(
            "bump-scope",
            None,
            frames(
                Scoped::new(),
                move |bump| each(count, |_| bump.alloc_slice_copy(values).into_mut()),
                Scoped::reset,
            ),
        )
        .against(
            "blink-alloc",
            None,
            frames(
                Blink::new(),
                move |blink| each(count, |_| blink.copy_slice(values)),
                Blink::reset,
            ),
        )
}

struct Guard([usize; 2]);

impl Drop for Guard {
    fn drop(&mut self) {
        black_box(self.0[0]);
    }
}

pub fn destructors(count: usize) -> Race<'static> {
    let boxed = |id| BoxIn::new_in(Guard([id; 2]), Adapter::<Fastest>::default());
    on_lane(count, move |lane| each(count, |id| lane.alloc(Guard([id; 2]))))
        .against(
            "blink-alloc",
            None,
            frames(
                Blink::new(),
                move |blink| each(count, |id| blink.put(Guard([id; 2]))),
                Blink::reset,
            ),
        )
        .against(
            FASTEST,
            None,
            frames(Vec::new(), move |kept| kept.extend((0..count).map(boxed)), Vec::clear),
        )
}

pub fn scopes(values: usize) -> Race<'static> {
    let count = ITEMS / values;
    let scoped = move |bump: &mut Scoped| {
        each(count, |_| bump.scoped(|scope| each(values, |id| scope.alloc([id; 4]).into_mut())))
    };
    let mut bump = Bump::new();
    let reset_each_time = move || {
        each(count, |_| {
            each(values, |id| bump.alloc([id; 4]));
            bump.reset();
        });
    };
    on_lane(count, move |lane| {
        each(count, |_| lane.scope(|scope| each(values, |id| scope.alloc([id; 4]))))
    })
    .against("bump-scope", None, frames(Scoped::new(), scoped, Scoped::reset))
    .against("bumpalo, reset each time", None, timed(reset_each_time))
}

pub fn inline_arena(len: usize) -> Race<'static> {
    macro_rules! fill {
        ($list:expr) => {{
            let mut list = $list;
            (0..len as u64).for_each(|item| list.push(item));
            black_box(&list[..]);
        }};
    }
    let ours = move || {
        each(ITEMS / len, |_| {
            let mut buffer = [MaybeUninit::uninit(); 2048];
            let arena = InlineArena::new(&mut buffer);
            fill!(arena.vec())
        })
    };
    let heap = move || each(ITEMS / len, |_| fill!(VecIn::new_in(Adapter::<Fastest>::default())));
    Race::new(Unit::each_of(ITEMS), timed(ours)).against(FASTEST, None, timed(heap))
}
