//! Packets, and their wire form.

mod support;

use bevy_frame_memory::{MalformedPacket, Packet, PacketView, Record, Shortage};
use rayon::prelude::*;
use support::{heap_calls, panic_message};

/// Over a dirty buffer, so that a byte left unwritten shows.
fn wire(packet: &Packet) -> Vec<u8> {
    packet.encode(&mut vec![0xEE; packet.capacity()]).to_vec()
}

/// The wire form, straight from its documentation.
fn expected_wire<'a>(records: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    let (mut words, mut body) = (vec![0], Vec::new());
    for record in records {
        body.extend(record);
        words[0] += 1;
        words.push(u16::try_from(body.len()).unwrap());
    }
    words.into_iter().flat_map(u16::to_le_bytes).chain(body).collect()
}

fn random_bytes(random: &mut fastrand::Rng, most: usize) -> Vec<u8> {
    (0..random.usize(..=most)).map(|_| random.u8(..)).collect()
}

#[test]
fn the_wire_form_has_no_padding_and_nothing_removed() {
    let mut packet = Packet::with_capacity(64);
    packet.push(&1_u8);
    let secret = packet.push("secret");
    packet.push((&2_u8, &0x0605_0403_u32));
    packet.push(&());
    packet.remove(secret);
    assert_eq!(wire(&packet), [3, 0, 1, 0, 6, 0, 6, 0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn random_edits_match_a_list() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut packet = Packet::with_capacity(random.u16(..300));
        let (mut model, mut used) = (Vec::<Option<Vec<u8>>>::new(), 2);
        for _ in 0..200 {
            match random.u8(..40) {
                0 => (_, _, used) = (packet.clear(), model.clear(), 2),
                1 => {
                    packet.retain(|record| record.bytes().len() % 2 == 0);
                    model.iter_mut().for_each(|slot| _ = slot.take_if(|old| old.len() % 2 == 1));
                }
                2..6 => {
                    packet.compact();
                    model.retain(Option::is_some);
                    used = wire(&packet).len();
                }
                6..16 => {
                    let index = random.usize(..model.len() + 2);
                    let removed = model.get_mut(index).and_then(Option::take);
                    assert_eq!(packet.remove(index), removed.is_some());
                }
                step => {
                    let bytes = random_bytes(&mut random, 12);
                    let pushed = match step % 2 {
                        0 => packet.try_push(&bytes[..]),
                        _ => packet.writer().try_push(&bytes[..]),
                    };
                    let fits = used + 2 + bytes.len() <= packet.capacity();
                    assert_eq!(pushed.ok(), fits.then_some(model.len()), "seed {seed}");
                    if fits {
                        used += 2 + bytes.len();
                        model.push(Some(bytes));
                    }
                }
            }
            let live = model.iter().enumerate().filter_map(|(n, old)| Some((n, old.as_deref()?)));
            assert!(packet.iter().map(|(n, record)| (n, record.bytes())).eq(live.clone()));
            assert_eq!(packet.len(), live.clone().count());
            assert_eq!(packet.room(), (packet.capacity() - used).checked_sub(2));
            assert_eq!(wire(&packet), expected_wire(live.map(|(_, bytes)| bytes)), "seed {seed}");
        }
    }
}

#[test]
fn threads_append_whole_records_until_it_is_full() {
    let mut packet = Packet::with_capacity(u16::MAX);
    let writer = packet.writer();
    let append = |n: u32| Some((writer.try_push((&n, &[n as u8; 7][..n as usize % 8])).ok()?, n));
    let placed: Vec<_> = (0..20_000).into_par_iter().filter_map(append).collect();
    assert!(placed.len() == packet.len() && packet.room() < Some(4));
    for (index, n) in placed {
        let (id, rest) = packet.get(index).unwrap().split::<u32>().unwrap();
        assert_eq!((id, rest.bytes()), (n, &[n as u8; 7][..n as usize % 8]));
    }
}

#[test]
fn the_largest_packet_holds_the_longest_record_or_the_most() {
    let mut packet = Packet::with_capacity(u16::MAX);
    assert!(packet.try_push(&[1_u8; 65_532][..]).is_err());
    packet.push(&[1_u8; 65_531][..]);
    assert_eq!(PacketView::parse(&wire(&packet)).unwrap().get(0), packet.get(0));

    packet.clear();
    while packet.try_push(&[(); usize::MAX][..]).is_ok() {}
    assert!(packet.remove(32_765) && !packet.remove(usize::MAX));
    assert_eq!(PacketView::parse(&wire(&packet)).unwrap().len(), 32_765);
}

#[test]
fn running_out_is_an_error_or_the_same_panic() {
    let mut packet = Packet::with_capacity(12);
    packet.push(&1_u32);
    let error = packet.try_push(&2_u32).unwrap_err();
    assert_eq!((error.requested, error.used, error.shortage), (6, 8, Shortage::Limit(12)));
    assert_eq!(panic_message(|| packet.push(&2_u32)), error.to_string());
    assert_eq!(panic_message(|| packet.writer().push(&2_u32)), error.to_string());

    let error = packet.try_encode(&mut [0; 7]).unwrap_err();
    assert_eq!((error.requested, error.shortage), (8, Shortage::Limit(7)));
    assert_eq!(panic_message(|| packet.encode(&mut [0; 7]).len()), error.to_string());
}

#[test]
fn values_are_read_back_at_any_alignment_with_no_use_of_the_heap() {
    let (mut packet, mut datagram) = (Packet::with_capacity(100), [0; 128]);
    let calls = heap_calls(|| {
        packet.push((&u128::MAX, &[1.5_f64, 2.5][..]));
        for offset in 0..16 {
            let view = PacketView::parse(packet.encode(&mut datagram[offset..])).unwrap();
            let (head, rest) = view.get(0).unwrap().split::<u128>().unwrap();
            assert_eq!((head, rest.read()), (u128::MAX, Ok([1.5, 2.5])));
            assert!(rest.items::<f64>().unwrap().eq([1.5, 2.5]) && view.get(1).is_none());
        }
    });
    assert_eq!(calls, Default::default());
}

#[test]
fn each_kind_of_damage_has_its_error() {
    use MalformedPacket::*;
    let error = |bytes: &[u8]| PacketView::parse(bytes).unwrap_err();
    assert_eq!(error(&[0]), Truncated { needed: 2, found: 1 });
    assert_eq!(error(&[255, 255, 0, 0]), Truncated { needed: 131_072, found: 4 });
    assert_eq!(error(&[1, 0, 2, 0, 9]), Truncated { needed: 6, found: 5 });
    assert_eq!(error(&[2, 0, 9, 0, 1, 0, 9]), OffsetOrder { index: 1 });
    assert_eq!(error(&[0, 0, 9]), TrailingBytes { extra: 1 });

    let record = PacketView::parse(&[1, 0, 3, 0, 255, 0, 0]).unwrap().get(0).unwrap();
    assert_eq!(record.read::<u16>(), Err(RecordSize { record: 3, value: 2 }));
    assert_eq!(record.split::<u32>(), Err(RecordSize { record: 3, value: 4 }));
    assert_eq!(record.items::<u16>().err(), Some(RecordSize { record: 3, value: 2 }));
    assert!(matches!(record.text(), Err(NotText(_))));
}

#[test]
fn mutated_bytes_are_refused_or_are_exactly_some_packet() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..20_000 {
        let records: Vec<_> = (0..random.u8(..6)).map(|_| random_bytes(&mut random, 6)).collect();
        let mut bytes = expected_wire(records.iter().map(Vec::as_slice));
        assert!(PacketView::parse(&bytes[..random.usize(..bytes.len())]).is_err());
        for _ in 0..random.u8(1..4) {
            let at = random.usize(..=bytes.len());
            match (random.u8(..4), bytes.get_mut(at)) {
                (0, Some(byte)) => *byte ^= 1 << random.u8(..8),
                (1, Some(byte)) => *byte = random.u8(..8),
                (2, Some(_)) => _ = bytes.remove(at),
                _ => bytes.insert(at, random.u8(..)),
            }
        }
        if let Ok(view) = PacketView::parse(&bytes) {
            assert_eq!(expected_wire(view.iter().map(Record::bytes)), bytes);
            accepted += 1;
        }
    }
    assert!((1000..19_000).contains(&accepted), "{accepted} were accepted");
}
