//! The options, and their help.

use std::{path::PathBuf, str::FromStr};

use clap::value_parser;

/// Animates a crowd from a frame arena, without a window, at a fixed 60 Hz step, and prints a report.
#[derive(clap::Parser, Debug)]
#[command(version, args_conflicts_with_subcommands = true)]
pub(super) struct Args {
    #[command(flatten)]
    pub run: RunArgs,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(clap::Subcommand, Debug)]
pub(super) enum Command {
    /// Lists a model's skins, joints and clips, its baked size, and the states of its graph
    Inspect(InspectArgs),
    /// Prints one pose, as a JSON array of column-major skinning matrices
    Pose(PoseArgs),
    /// Shows the crowd in a window. Needs the `viewer` feature
    View(super::view::ViewArgs),
}

#[derive(clap::Args, Debug)]
pub(super) struct RunArgs {
    /// A .gltf or .glb file with a skin, or builtin:humanoid or builtin:creature
    #[arg(long, value_name = "FILE", default_value = "builtin:humanoid")]
    pub model: PathBuf,
    /// A RON file of layers, states and blend trees [default: one that suits the model]
    #[arg(long, value_name = "FILE", conflicts_with = "blend")]
    pub graph: Option<PathBuf>,
    /// The size of the crowd
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub characters: u32,
    /// The frames to run and time, after 10 of warm-up
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u32).range(1..=100_000_000))]
    pub frames: u32,
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Decides the characters' phases and choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Plays one fixed blend, with every character visible at its own phase. CLIP is a name or an index
    #[arg(long, value_name = "CLIP:WEIGHT,...", value_delimiter = ',')]
    pub blend: Vec<WeightedClip>,
    /// Writes the last frame's transforms, clips and matrices as JSON
    #[arg(long, value_name = "FILE")]
    pub dump: Option<PathBuf>,
    /// Writes a web page that plots frame time and each allocator's use over the run
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Prints the report as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(clap::Args, Debug)]
pub(super) struct InspectArgs {
    /// A .gltf or .glb file
    pub file: PathBuf,
    /// Checks a graph file against the model, and lists its states
    #[arg(long, value_name = "FILE")]
    pub graph: Option<PathBuf>,
    /// Prints only the graph that the model plays by default, as a file to start from
    #[arg(long, conflicts_with = "graph")]
    pub print_graph: bool,
}

#[derive(clap::Args, Debug)]
pub(super) struct PoseArgs {
    /// A .gltf or .glb file
    pub file: PathBuf,
    /// A name or an index [default: the rest pose]
    #[arg(long)]
    pub clip: Option<String>,
    /// In seconds, clamped to the clip
    #[arg(long, value_name = "S", default_value_t = 0.0, allow_negative_numbers = true, value_parser = seconds)]
    pub time: f32,
    /// The index of the skin
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub skin: usize,
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|time: &f32| !time.is_nan()).ok_or("expected a number of seconds")
}

#[derive(Clone, Debug)]
pub(super) struct WeightedClip {
    pub clip: String,
    pub weight: f32,
}

impl FromStr for WeightedClip {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A clip's name may have colons of its own.
        let (clip, weight) =
            text.rsplit_once(':').ok_or("expected CLIP:WEIGHT, such as Walk:0.5")?;
        let weight =
            weight.trim().parse().ok().filter(|weight| (0.0..f32::INFINITY).contains(weight));
        Ok(Self {
            clip: clip.into(),
            weight: weight.ok_or("a weight is a finite number, and not negative")?,
        })
    }
}
