//! Measuring in a process of its own, since resident memory and page faults are a whole process's.

use std::{env, io, process::Command};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{replay, slab, soak, stream};

#[derive(Serialize, Deserialize)]
pub enum Job {
    Replay(replay::Job),
    Slab(slab::Job),
    Soak,
    ReplaceLevel,
    Stream(stream::Job),
}

impl Job {
    /// Starts this program again to do the job, with an environment variable that tunes an allocator.
    pub fn in_child<Figures: DeserializeOwned>(&self, setting: Option<(&str, &str)>) -> Figures {
        let job = serde_json::to_string(self).expect("a job is plain data");
        let output = Command::new(env::current_exe().expect("the program has a path"))
            .args(["--child", &job])
            .envs(setting)
            .output()
            .expect("the program can start itself");
        serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{job}: {}", String::from_utf8_lossy(&output.stderr)))
    }

    /// Does the job, and prints its figures for the parent.
    pub fn serve(self) -> serde_json::Result<()> {
        match self {
            Self::Replay(job) => serde_json::to_writer(io::stdout(), &job.run()),
            Self::Slab(job) => serde_json::to_writer(io::stdout(), &job.run()),
            Self::ReplaceLevel => serde_json::to_writer(io::stdout(), &stream::replace_level()),
            Self::Soak => serde_json::to_writer(io::stdout(), &soak::run()),
            Self::Stream(job) => serde_json::to_writer(io::stdout(), &job.run()),
        }
    }
}
