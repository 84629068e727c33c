//! The ranger's colours.

use crate::shape::Colour;

/// The cloth of the suit.
pub const SUIT: Colour = Colour(0x2f6fb5);
/// The helmet, plates and boots.
pub const ARMOUR: Colour = Colour(0xeeeae0);
/// Stripes and the scarf.
pub const ACCENT: Colour = Colour(0xf2672a);
/// Gloves, soles, straps and seals.
pub const RUBBER: Colour = Colour(0x2b3140);
/// Pouches.
pub const LEATHER: Colour = Colour(0xa8703f);
/// The visor.
pub const GLASS: Colour = Colour(0x101828);
/// Eyes and lamps.
pub const LIGHT: Colour = Colour(0x70f0ff);
/// The buckle.
pub const BRASS: Colour = Colour(0xf5c04a);
