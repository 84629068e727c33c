//! Growable collections, which are built, read and dropped.

use std::hint::black_box;

use bevy_frame_memory::{allocator_api2::vec::Vec as VecIn, hashbrown::HashMap};
use bump_scope::{BumpString, BumpVec};
use bumpalo::Bump;

use super::{ITEMS, frames, on_lane};
use crate::{
    heaps::{Adapter, FASTEST, Fastest},
    race::{Race, timed},
};

type Scoped = bump_scope::Bump;

/// Races `$work` with each kind of vector, for which `$new` is a closure that makes an empty one.
macro_rules! with_each_vec {
    (|$new:ident| $work:expr) => {
        on_lane(ITEMS, move |lane| {
            let $new = || lane.vec::<u64>();
            $work
        })
        .against(
            "bumpalo",
            None,
            frames(
                Bump::new(),
                move |bump| {
                    let $new = || VecIn::<u64, _>::new_in(&*bump);
                    $work
                },
                Bump::reset,
            ),
        )
        .against(
            "bump-scope",
            None,
            frames(
                Scoped::new(),
                move |bump| {
                    let $new = || BumpVec::<u64, _>::new_in(&*bump);
                    $work
                },
                Scoped::reset,
            ),
        )
        .against(
            FASTEST,
            None,
            timed(move || {
                let $new = || VecIn::<u64, _>::new_in(Adapter::<Fastest>::default());
                $work
            }),
        )
    };
}

/// Races `$fill` on one list after another, which also suits a vector that is cleared and used again.
macro_rules! list_by_list {
    ($len:ident, |$list:ident| $fill:expr) => {{
        let mut reused = Vec::<u64>::new();
        let reused = timed(move || {
            for _ in 0..ITEMS / $len {
                let $list = &mut reused;
                $list.clear();
                $fill;
                black_box(&$list[..]);
            }
        });
        with_each_vec!(|new| for _ in 0..ITEMS / $len {
            let $list = &mut new();
            $fill;
            black_box(&$list[..]);
        })
        .against("a reused Vec", None, reused)
    }};
}

pub fn push(len: usize) -> Race<'static> {
    list_by_list!(len, |list| (0..len as u64).for_each(|item| list.push(item)))
}

pub fn extend(len: usize) -> Race<'static> {
    list_by_list!(len, |list| list.extend((0..len).map(|item| 3 * item as u64)))
}

pub fn filter(len: usize) -> Race<'static> {
    list_by_list!(len, |list| list.extend((0..len as u64).filter(|item| item % 4 != 0)))
}

pub fn push_in_turn(count: usize) -> Race<'static> {
    macro_rules! fill {
        ($lists:expr) => {{
            (0..(ITEMS / count) as u64)
                .for_each(|item| $lists.iter_mut().for_each(|list| list.push(item)));
            black_box(&$lists);
        }};
    }
    let reused = frames(
        vec![Vec::new(); count],
        move |lists| fill!(lists),
        |lists| lists.iter_mut().for_each(Vec::clear),
    );
    with_each_vec!(|new| {
        let mut lists: Vec<_> = (0..count).map(|_| new()).collect();
        fill!(lists)
    })
    .against("reused Vecs", None, reused)
}

pub fn push_str(words: usize) -> Race<'static> {
    const WORDS: [&str; 4] = ["a ", "goblin ", "with ", "a rusty scimitar "];
    macro_rules! fill {
        ($text:expr) => {
            for _ in 0..ITEMS / words {
                let text = &mut $text;
                text.clear();
                (0..words).for_each(|word| text.push_str(black_box(&WORDS)[word % 4]));
                black_box(text.as_str());
            }
        };
    }
    let mut reused = String::new();
    on_lane(ITEMS, move |lane| fill!(lane.string()))
        .against(
            "bump-scope",
            None,
            frames(Scoped::new(), move |bump| fill!(BumpString::new_in(&*bump)), Scoped::reset),
        )
        .against("a reused String", None, timed(move || fill!(reused)))
}

pub fn insert(len: usize) -> Race<'static> {
    insert_with_room(len, 0)
}

pub fn insert_reserved(len: usize) -> Race<'static> {
    insert_with_room(len, len)
}

fn insert_with_room(len: usize, room: usize) -> Race<'static> {
    macro_rules! fill {
        ($map:expr) => {
            for _ in 0..ITEMS / len {
                let map = &mut $map;
                map.clear();
                map.reserve(room);
                (0..len as u64).for_each(|key| _ = map.insert(key, key));
                black_box(map);
            }
        };
    }
    let mut reused = HashMap::new();
    on_lane(ITEMS, move |lane| fill!(lane.map()))
        .against(
            "bumpalo",
            None,
            frames(Bump::new(), move |bump| fill!(HashMap::new_in(&*bump)), Bump::reset),
        )
        .against(
            FASTEST,
            None,
            timed(move || fill!(HashMap::new_in(Adapter::<Fastest>::default()))),
        )
        .against("a reused HashMap", None, timed(move || fill!(reused)))
}
