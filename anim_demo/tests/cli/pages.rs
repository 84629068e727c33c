//! The memory report, and the page of `--report`.

use std::fs;

use serde_json::Value;

use crate::{failure, json, text};

const ALLOCATORS: [&str; 5] =
    ["arena/MainFrame", "pool/Bullet", "particles/Spark", "stream", "slab"];

#[test]
fn the_report_has_every_allocator_in_use_and_a_size_for_each_budget() {
    let report: Value = json(&["--json", "--frames", "60", "--characters", "200"]);
    let allocators = report["memory"]["allocators"].as_array().unwrap();
    assert!(allocators.iter().map(|allocator| &allocator["path"]).eq(&ALLOCATORS), "{report}");
    assert!(allocators.iter().all(|allocator| allocator["peak"].as_u64().unwrap() > 0));

    let arena = &allocators[0];
    assert!(arena["suggestion"]["suggested"].as_u64() > report["arena_peak_bytes"].as_u64());
    assert!(arena["users"].to_string().contains("animate.rs"), "{arena}");
    assert_eq!(report["slowest_frames"][0]["milliseconds"], report["frame_ms"]["max"]);

    let printed = text(&["--frames", "1", "--characters", "10"]);
    assert!(printed.contains("stream/level") && printed.contains("FrameSettings::budget = "));
}

#[test]
fn a_frame_that_loads_is_explained() {
    // The first loads take effect in the third timed frame.
    let report: Value = json(&["--json", "--frames", "4", "--characters", "10"]);
    for slow in report["slowest_frames"].as_array().unwrap() {
        let note = slow["streaming"].as_str().unwrap_or_default();
        assert_eq!(note.ends_with("hero: humanoid"), slow["frame"] == 2, "{report}");
    }
}

#[test]
fn the_page_plots_every_allocator_fetches_nothing_and_keeps_a_name_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let name = if cfg!(windows) { "a&b.glb" } else { "<img src=x onerror=alert(1)>a&b.glb" };
    let [model, page] = [name, "run.html"].map(|name| folder.path().join(name));
    fs::write(&model, anim_demo_assets::CREATURE).unwrap();
    let [model, path] = [&model, &page].map(|path| path.to_str().unwrap());

    for frames in ["1", "1500"] {
        text(&["--model", model, "--report", path, "--frames", frames, "--characters", "20"]);
        let page = fs::read_to_string(path).unwrap();
        for title in ["Frame time", "Heap allocations"].iter().chain(&ALLOCATORS) {
            assert!(page.contains(&format!("<strong>{title}</strong>")), "{title}");
        }
        assert_eq!(page.matches("<svg").count(), 2 + ALLOCATORS.len());
        assert!(page.contains("a&amp;b.glb") && page.len() < 500_000);
        for unwanted in ["<img", "<script", "href", "url(", "NaN"] {
            assert!(!page.contains(unwanted), "{unwanted}");
        }
    }
}

#[test]
fn a_page_that_cannot_be_written_is_refused_before_the_run() {
    let message = failure(&["--report", "no/such/folder/run.html", "--frames", "100000000"]);
    assert!(message.contains("no/such/folder/run.html: cannot be written"), "{message}");
    assert!(failure(&["view", "--report", "run.html"]).contains("only a run without a window"));
}
