//! The command line.

mod args;
mod dump;
mod inspect;
mod model;
mod output;
mod page;
mod pose;
mod report;
mod run;
mod staging;
mod view;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use bevy_frame_memory::CountingAllocator;
use clap::Parser;

use args::{Args, Command};

/// Why a command failed: one line, which names the file and the cause.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Import(#[from] crate::import::ImportError),
    #[error(transparent)]
    Graph(#[from] crate::graph::FileError),
    #[error("{file}: {cause}")]
    File { file: String, cause: String },
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error(transparent)]
    View(#[from] view::CannotView),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    fn in_file(file: impl ToString, cause: impl ToString) -> Self {
        Self::File { file: file.to_string(), cause: cause.to_string() }
    }
}

/// Runs the process's command line. `heap` must be its global allocator.
pub fn main(heap: &'static CountingAllocator) -> ExitCode {
    let args = Args::parse();
    let mut out = io::BufWriter::new(io::stdout());
    let outcome = match &args.command {
        None => run::run(&args.run, heap, &mut out),
        Some(Command::Inspect(inspect)) => inspect::inspect(inspect, &mut out),
        Some(Command::Pose(pose)) => pose::pose(pose, &mut out),
        Some(Command::View(view)) => view::view(view, heap, &mut out),
    };
    match outcome.and_then(|()| Ok(out.flush()?)) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader, such as `head`, has all that it wants.
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(failure) => {
            eprintln!("error: {failure}");
            ExitCode::FAILURE
        }
    }
}
