//! Runs bevy_frame_memory and its peers in turn, and prints how they compare.

mod child;
mod crowd;
mod frame;
mod heaps;
mod plot;
mod pool;
mod race;
mod replay;
mod shared_stack;
mod slab;
mod soak;
mod stream;
mod sweep;
mod table;
mod usage;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use bevy_frame_memory::CountingAllocator;
use clap::Parser;

use race::Row;

/// Peers that are about the heap call their allocator directly, so counting costs them nothing.
#[global_allocator]
static HEAP: CountingAllocator = CountingAllocator::new(std::alloc::System);

/// Runs bevy_frame_memory and its peers in turn. A ratio above 1 means that bevy_frame_memory is better.
#[derive(Parser)]
struct Args {
    /// Runs only the cases whose names contain one of these
    filter: Vec<String>,
    /// Prints a JSON array of {case, peer, ratio, target}
    #[arg(long)]
    json: bool,
    /// A folder with UniversalAnimationLibrary.gltf and Fox.glb. The built-in rigs stand in for any that it lacks
    #[arg(long, value_name = "DIR", env = "ANIM_DEMO_MODELS", default_value = "../shared/models")]
    models: PathBuf,
    /// Also draws the ratios that have a target, as an SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Records the demo's requests, as in traces/demo.jsonl, and measures nothing
    #[cfg(feature = "record")]
    #[arg(long, value_name = "FILE", required = true)]
    record: Option<PathBuf>,
    /// Does one job for a parent process
    #[arg(long, hide = true)]
    child: Option<String>,
}

/// One piece of work, and how to measure it against its peers.
struct Case {
    name: String,
    run: Box<dyn FnOnce() -> Vec<Row>>,
}

impl Case {
    fn new(name: impl Into<String>, run: impl FnOnce() -> Vec<Row> + 'static) -> Self {
        Self { name: name.into(), run: Box::new(run) }
    }
}

fn main() -> io::Result<ExitCode> {
    let args = Args::parse();
    #[cfg(feature = "record")]
    if let Some(file) = &args.record {
        return replay::record(file).map(|()| ExitCode::SUCCESS);
    }
    if let Some(job) = &args.child {
        serde_json::from_str::<child::Job>(job)?.serve()?;
        return Ok(ExitCode::SUCCESS);
    }
    let all = [
        frame::cases(),
        crowd::cases(&args.models),
        pool::cases(),
        stream::cases(),
        slab::cases(),
        shared_stack::cases(),
        sweep::cases(),
        replay::cases(),
        soak::cases(),
    ]
    .into_iter()
    .flatten();
    let (cases, others): (Vec<_>, Vec<_>) = all.partition(|case| {
        args.filter.is_empty() || args.filter.iter().any(|filter| case.name.contains(filter))
    });
    if cases.is_empty() {
        let names: Vec<_> = others.into_iter().map(|case| case.name).collect();
        eprintln!("error: no case matches that filter; the cases are {}", names.join(", "));
        return Ok(ExitCode::FAILURE);
    }
    if cfg!(debug_assertions) {
        eprintln!("warning: this is not a release build, so its figures mean nothing");
    }
    if !cfg!(feature = "peers") {
        eprintln!("note: some peers are left out; add `--features peers`");
    }

    let mut out = io::stdout();
    let mut finished = Vec::new();
    let results =
        cases.into_iter().map(|case| finished.push_mut((case.name, (case.run)())).clone());
    if args.json {
        table::write_json(results, &mut out)
    } else {
        table::write_text(results, &mut out)
    }?;
    out.flush()?;
    if let Some(path) = &args.plot {
        plot::draw(&finished, path).map_err(io::Error::other)?;
    }
    Ok(ExitCode::SUCCESS)
}
