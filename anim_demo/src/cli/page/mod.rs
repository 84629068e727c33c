//! `--report`: a run as one web page, with no script and nothing to fetch.
//!
//! maud escapes all that is spliced in, so a model's name stays text.

mod chart;
mod timeline;

use std::io::{self, Write};

use bevy_frame_memory::{AllocatorReport, Counter, MemoryReport};
use indicatif::{BinaryBytes, HumanCount};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::report::{Report, SlowFrame};

pub(super) use timeline::Timeline;

const STYLE: &str = include_str!("style.css");

pub(super) fn write(report: &Report, timeline: &Timeline, out: &mut impl Write) -> io::Result<()> {
    let mut summary = Vec::new();
    report.write_summary(&mut summary)?;
    let page = html! {
        (DOCTYPE)
        html lang="en-GB" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "anim_demo: " (report.model) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { "Frame time and memory" }
                pre { (String::from_utf8_lossy(&summary)) }
                (charts(timeline)?)
                (slowest_frames(&report.slowest_frames))
                (counters(&report.memory))
                (suggestions(&report.memory))
                @for allocator in &report.memory.allocators { (users(allocator)) }
            }
        }
    };
    writeln!(out, "{}", page.into_string())
}

fn charts(timeline: &Timeline) -> io::Result<Markup> {
    Ok(html! {
        h2 { "By frame" }
        @if timeline.frames_per_point > 1 {
            p { "Each step is the highest of " (HumanCount(timeline.frames_per_point.into())) " frames." }
        }
        @for chart in &timeline.charts {
            figure {
                figcaption {
                    strong { (chart.title) }
                    @for (index, line) in chart.lines.iter().enumerate() {
                        span style={ "border-color:" (chart::css_colour(index)) } { (line.name) }
                    }
                }
                (PreEscaped(chart::draw(chart, timeline)?))
            }
        }
    })
}

fn slowest_frames(frames: &[SlowFrame]) -> Markup {
    html! {
        h2 { "The slowest frames" }
        table {
            tr { th { "frame" } th { "ms" } th { "animated" } th { "heap allocations" } th.text { "streaming" } }
            @for slow in frames {
                tr {
                    td { (HumanCount(slow.frame as u64)) }
                    td { (format!("{:.3}", slow.milliseconds)) }
                    td { (HumanCount(slow.animated.into())) }
                    td { (slow.heap_allocations) }
                    td.text { (slow.streaming.as_deref().unwrap_or_default()) }
                }
            }
        }
    }
}

fn counters(memory: &MemoryReport) -> Markup {
    html! {
        h2 { "Counters at the end" }
        table {
            tr { th.text { "allocator" } @for counter in Counter::ALL { th { (counter.name()) } } }
            @for (path, counters) in memory.allocators.iter().flat_map(AllocatorReport::rows) {
                tr { td.text { (path) } @for counter in Counter::ALL { td { (counters.show(counter)) } } }
            }
        }
    }
}

fn suggestions(memory: &MemoryReport) -> Markup {
    html! {
        h2 { "Suggested sizes" }
        table {
            @for allocator in &memory.allocators {
                @if let Some(suggestion) = allocator.suggestion {
                    tr { td.text { (allocator.path) } td.text { (suggestion) } }
                }
            }
        }
    }
}

fn users(allocator: &AllocatorReport) -> Markup {
    html! {
        @if !allocator.users.is_empty() {
            h2 { "Users of " (allocator.path) }
            table {
                tr { th { "peak" } th.text { "system or call site" } }
                @for share in &allocator.users {
                    tr { td { (BinaryBytes(share.peak as u64)) } td.text { (share.user) } }
                }
            }
        }
    }
}
