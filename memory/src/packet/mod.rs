//! Records of any size in one fixed buffer, and their form on the wire.

mod buffer;
mod fill;
#[cfg(all(test, loom))]
mod loom_models;
mod record;
mod wire;
mod writer;

pub use buffer::Packet;
pub use record::{Payload, Record};
pub use wire::{MalformedPacket, PacketView};
pub use writer::PacketWriter;
