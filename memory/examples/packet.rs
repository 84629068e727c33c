//! Sends a tick's commands as one datagram, and reads them on the other side.

use bevy_frame_memory::{MalformedPacket, Packet, PacketView};
use bytemuck::{Pod, Zeroable};

const MOVE: u8 = 0;
const CHAT: u8 = 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Move {
    unit: u32,
    to: [f32; 2],
}

fn main() -> Result<(), MalformedPacket> {
    let mut packet = Packet::with_capacity(1200);
    let superseded = packet.push((&MOVE, &Move { unit: 7, to: [1.0, 2.0] }));
    packet.push((&CHAT, "falling back"));
    packet.push((&MOVE, &Move { unit: 7, to: [-4.0, 0.5] }));
    packet.remove(superseded);

    let mut datagram = [0; 1200];
    let received = packet.encode(&mut datagram);
    println!("{} bytes", received.len());

    for record in PacketView::parse(received)?.iter() {
        match record.split::<u8>()? {
            (MOVE, rest) => {
                let Move { unit, to } = rest.read()?;
                println!("unit {unit} moves to {to:?}");
            }
            (CHAT, rest) => println!("chat: {}", rest.text()?),
            (kind, _) => println!("unknown command {kind}"),
        }
    }
    Ok(())
}
