//! The memory that this process takes, in bytes, as Linux reports it.

use std::fs;

pub const MB: f64 = (1 << 20) as f64;

/// Without mapped files. It is exact, where the figures in `status` can lag.
pub fn resident() -> f64 {
    field("smaps_rollup", "Anonymous:")
}

/// Starts [`peak_with_files`] afresh, and returns its present value.
pub fn restart_peak() -> f64 {
    fs::write("/proc/self/clear_refs", "5").expect("this is Linux");
    field("status", "VmRSS:")
}

pub fn peak_with_files() -> f64 {
    field("status", "VmHWM:")
}

/// Those that needed no disk, on all threads.
pub fn page_faults() -> f64 {
    let stat = read("stat");
    let after_name = stat.rsplit_once(')').map(|(_, fields)| fields);
    after_name
        .and_then(|fields| fields.split_whitespace().nth(7)?.parse().ok())
        .expect("it is the tenth field")
}

fn field(file: &str, name: &str) -> f64 {
    let kilobytes = read(file)
        .lines()
        .find_map(|line| line.strip_prefix(name)?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kilobytes.expect("the kernel reports it") * 1024.0
}

fn read(file: &str) -> String {
    fs::read_to_string(format!("/proc/self/{file}")).expect("this is Linux")
}
