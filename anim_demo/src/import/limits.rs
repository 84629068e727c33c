//! How much one model may hold. A file past any of these is refused.

use crate::Limit;

/// The size of the `.gltf` or `.glb` file itself.
pub const FILE_BYTES: Limit = Limit { max: 512 << 20, unit: "bytes in one file" };

/// The buffer files read, data URIs decoded and views decompressed, added together.
pub const BUFFER_BYTES: Limit = Limit { max: 512 << 20, unit: "bytes of buffer data" };

/// The commas and opening brackets of the JSON, one of which comes before each value. A value can
/// take many times its text in memory, so they are counted before any is parsed.
pub const JSON_VALUES: Limit = Limit { max: 1 << 24, unit: "JSON values" };

/// Nodes, whether or not they are joints.
pub const NODES: Limit = Limit { max: 1 << 16, unit: "nodes" };

/// The longest chain from a root to a leaf, counting both.
pub const DEPTH: Limit = Limit { max: 1 << 10, unit: "levels of nested nodes" };

/// The joints of all skins, added together.
pub const JOINTS: Limit = Limit { max: 1 << 16, unit: "joints" };

/// Animations.
pub const CLIPS: Limit = Limit { max: 1 << 14, unit: "clips" };

/// The keys of all channels, added together. Shared keys count once for each channel that uses
/// them, and a cubic spline's count three times, since that is the memory they take once loaded.
pub const KEYS: Limit = Limit { max: 1 << 24, unit: "animation keys" };

/// The length of one clip. Speeds are multiplied by it, which must not overflow.
pub const CLIP_SECONDS: Limit = Limit { max: 1_000_000, unit: "seconds in a clip" };

/// The name of a node, skin or clip. One node's is printed for each joint that refers to it.
pub const NAME_BYTES: Limit = Limit { max: 1 << 10, unit: "bytes in a name" };
