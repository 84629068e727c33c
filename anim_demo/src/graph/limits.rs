//! How much one graph may hold. A graph past any of these is refused.

use super::Parameters;
use crate::{Limit, blend::Node};

/// The size of a graph file.
pub const FILE_BYTES: Limit = Limit { max: 1 << 20, unit: "bytes in a graph file" };
/// Parameters, of all kinds.
pub const PARAMETERS: Limit = Limit { max: Parameters::COUNT, unit: "parameters" };
/// The options of one choice.
pub const OPTIONS: Limit = Limit { max: 256, unit: "options in a choice" };
/// Named sets of bones.
pub const BONE_SETS: Limit = Limit { max: 64, unit: "bone sets" };
/// The entries of one bone set.
pub const BONE_ENTRIES: Limit = Limit { max: 512, unit: "entries in a bone set" };
/// Layers, additive or not.
pub const LAYERS: Limit = Limit { max: 16, unit: "layers" };
/// The states of one layer.
pub const STATES: Limit = Limit { max: 256, unit: "states in a layer" };
/// The transitions of one layer.
pub const TRANSITIONS: Limit = Limit { max: 1024, unit: "transitions in a layer" };
/// The conditions of one transition.
pub const CONDITIONS: Limit = Limit { max: 16, unit: "conditions in a transition" };
/// The clips, blends, spaces and masks of all states, added together.
pub const TREE_PARTS: Limit = Limit { max: 4096, unit: "parts in all blend trees" };
/// Those parts, times the rig's bones: each part is compiled with a weight for every bone.
pub const BONE_WEIGHTS: Limit = Limit { max: 1 << 22, unit: "tree parts times bones" };
/// The levels of one state's tree. Its layer is one more.
pub const TREE_LEVELS: Limit = Limit { max: Node::LEVELS - 1, unit: "levels in a blend tree" };
/// The clips of one blend space.
pub const SPACE_CLIPS: Limit = Limit { max: 64, unit: "clips in a blend space" };
/// [`Graph::most_nodes`](super::Graph::most_nodes), which frame memory is set aside for.
pub const NODES_AT_ONCE: Limit = Limit { max: 2048, unit: "tree nodes that could play at once" };
