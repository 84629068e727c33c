//! The dragon's colours.

use crate::shape::Colour;

/// Most of the body.
pub const HIDE: Colour = Colour(0x2fa07c);
/// Paws, brows and the bones of the wings.
pub const DARK_HIDE: Colour = Colour(0x1d6e60);
/// The plates of the belly, which alternate.
pub const BELLY: [Colour; 2] = [Colour(0xf4dfa0), Colour(0xe6c67c)];
/// Wings, ears and the spines of the back.
pub const FIN: Colour = Colour(0xf08238);
/// Horns, teeth and claws.
pub const IVORY: Colour = Colour(0xf7f0dc);
/// The inside of the mouth.
pub const MOUTH: Colour = Colour(0xb03848);
/// The eyes.
pub const IRIS: Colour = Colour(0xffd83d);
/// Pupils and nostrils.
pub const INK: Colour = Colour(0x14202a);
