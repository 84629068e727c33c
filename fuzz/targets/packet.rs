//! Bytes are refused, or their records can be read in every way and encode to the same bytes.

#![no_main]

use bevy_frame_memory::{Packet, PacketView};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(view) = PacketView::parse(bytes) else { return };
    assert!(view.get(view.len()).is_none());
    for (index, record) in view.iter().enumerate() {
        let own = record.bytes();
        assert_eq!(view.get(index).unwrap().bytes(), own);
        assert_eq!(record.text().ok(), str::from_utf8(own).ok());
        assert_eq!(record.read::<u32>().ok(), own.try_into().ok().map(u32::from_ne_bytes));
        assert_eq!(record.split::<u64>().ok().map(|(_, rest)| rest.bytes()), own.get(8..));
        let pairs = (own.len() % 2 == 0).then_some(own.len() / 2);
        assert_eq!(record.items::<u16>().ok().map(Iterator::count), pairs);
    }

    // A packet in memory holds a little less than the wire form can.
    let mut packet = Packet::with_capacity(u16::MAX);
    if view.iter().all(|record| packet.try_push(record.bytes()).is_ok()) {
        assert_eq!(packet.encode(&mut vec![0; bytes.len()]), bytes);
    }
});
