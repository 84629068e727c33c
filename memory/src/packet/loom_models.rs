//! Every interleaving of two threads that append to one packet.

use loom::thread;

use super::{Packet, PacketWriter};

#[test]
fn racing_appends_are_whole_and_a_refusal_takes_nothing() {
    loom::model(|| {
        // Room for one of the long records, and both of the short ones.
        let mut packet = Packet::with_capacity(2 + 10 + 2 * 3);
        // SAFETY: loom has no scoped threads, and this one is joined before the packet is used.
        let writer: PacketWriter<'static> = unsafe { std::mem::transmute(packet.writer()) };
        let append = move |id: u8| (id, writer.try_push(&[id; 8]).ok(), writer.push(&id));
        let other = thread::spawn(move || append(1));
        for (id, long, short) in [append(2), other.join().unwrap()] {
            assert_eq!(packet.get(short).unwrap().bytes(), [id]);
            assert!(long.is_none_or(|index| packet.get(index).unwrap().bytes() == [id; 8]));
        }
        assert_eq!((packet.len(), packet.wire_len()), (3, packet.capacity()));
    });
}
