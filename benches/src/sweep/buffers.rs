//! The allocators that stand alone: the scratch stack, the stable vector and the packet.

use std::hint::black_box;

use bevy_frame_memory::{Packet, PacketView, ScratchStack, StableVec};

use super::{ITEMS, frames};
use crate::race::{Race, Unit, timed};

pub fn scratch_stack(values: usize) -> Race<'static> {
    const CALLS: usize = 256;
    let (mut stack, mut bump) = (ScratchStack::with_capacity(1 << 30), <bump_scope::Bump>::new());
    let ours = move || {
        for _ in 0..CALLS {
            stack.scope(|scratch| (0..values).for_each(|id| _ = black_box(scratch.alloc([id; 4]))));
        }
    };
    let scoped = move || {
        for _ in 0..CALLS {
            bump.scoped(|scope| {
                (0..values).for_each(|id| _ = black_box(scope.alloc([id; 4]).into_mut()))
            });
        }
    };
    Race::new(Unit::each_of(CALLS), timed(ours)).against("bump-scope", None, timed(scoped))
}

/// Races `$fill` on a stable vector and a `Vec` that are cleared and used again.
macro_rules! refill {
    ($len:ident, |$list:ident| $fill:expr) => {{
        macro_rules! contender {
            ($new:expr) => {{
                let mut $list = $new;
                timed(move || {
                    for _ in 0..ITEMS / $len {
                        $list.clear();
                        $fill;
                        black_box(&$list[..]);
                    }
                })
            }};
        }
        Race::new(Unit::each_of(ITEMS), contender!(StableVec::with_capacity(1 << 20))).against(
            "a reused Vec",
            None,
            contender!(Vec::new()),
        )
    }};
}

pub fn stable_push(len: usize) -> Race<'static> {
    refill!(len, |list| (0..len as u64).for_each(|item| _ = list.push(item)))
}

pub fn stable_extend(len: usize) -> Race<'static> {
    refill!(len, |list| list.extend((0..len as u64).map(|item| 3 * item)))
}

/// A datagram's records are written, encoded, checked and read.
pub fn packet(record_bytes: usize) -> Race<'static> {
    const DATAGRAM: usize = 1200;
    let (record, count) = (&[7_u8; 256][..record_bytes], (DATAGRAM - 2) / (record_bytes + 2));
    let ours = move |(packet, datagram): &mut (Packet, [u8; DATAGRAM])| {
        (0..count).for_each(|_| _ = packet.push(black_box(record)));
        let view = PacketView::parse(black_box(packet.encode(datagram))).expect("we encoded it");
        view.iter().for_each(|record| _ = black_box(record.bytes()));
    };
    let prefixed = move |datagram: &mut Vec<u8>| {
        for record in (0..count).map(|_| black_box(record)) {
            datagram.extend_from_slice(&(record.len() as u16).to_le_bytes());
            datagram.extend_from_slice(record);
        }
        let mut rest = black_box(&datagram[..]);
        while let Some((&len, after)) = rest.split_first_chunk() {
            let record;
            (record, rest) = after.split_at(u16::from_le_bytes(len).into());
            black_box(record);
        }
    };
    let memory = (Packet::with_capacity(DATAGRAM as u16), [0; DATAGRAM]);
    Race::new(Unit::each_of(count), frames(memory, ours, |(packet, _)| packet.clear())).against(
        "a Vec of length-prefixed records",
        None,
        frames(Vec::new(), prefixed, Vec::clear),
    )
}
