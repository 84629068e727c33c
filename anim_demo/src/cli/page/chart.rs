//! One chart, as SVG.

use std::io;

use indicatif::HumanCount;
use plotters::prelude::*;

use super::timeline::{Chart, Timeline, Unit};

const SIZE: (u32, u32) = (1000, 190);
/// A chart's lines have these in turn. They can be told apart with any kind of colour blindness.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(150, 150, 150), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];

/// The colour of a chart's line at `index`, for CSS.
pub(super) fn css_colour(index: usize) -> String {
    let RGBColor(red, green, blue) = COLOURS[index % COLOURS.len()];
    format!("rgb({red},{green},{blue})")
}

impl Unit {
    /// The name and size of the multiple in which values up to `top` read best.
    fn scale(self, top: f64) -> (&'static str, f64) {
        match self {
            Self::Milliseconds => ("ms", 1.0),
            Self::Count => ("a frame", 1.0),
            Self::Bytes => {
                let power = ((top as u64).max(1).ilog2() / 10).min(3);
                (["B", "KiB", "MiB", "GiB"][power as usize], (1 << (10 * power)).into())
            }
        }
    }
}

/// Its only text is numbers and units, so it may go into a page as it is.
pub(super) fn draw(chart: &Chart, timeline: &Timeline) -> io::Result<String> {
    let top = chart.lines.iter().flat_map(|line| &line.points).copied().fold(0.0, f64::max);
    let (unit, scale) = chart.unit.scale(top);
    let top = if top > 0.0 { 1.08 * top / scale } else { 1.0 };
    let (stride, frames) = (timeline.frames_per_point, timeline.frames);

    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    let mut plot = ChartBuilder::on(&area)
        .margin(8)
        .margin_right(40)
        .x_label_area_size(22)
        .y_label_area_size(62)
        .build_cartesian_2d(0..frames, 0.0..top)
        .map_err(io::Error::other)?;
    plot.configure_mesh()
        // Asking for no light lines overflows in plotters.
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.08))
        .axis_style(BLACK.mix(0.4))
        .label_style(("sans-serif", 15))
        .x_label_formatter(&|&frame| HumanCount(frame.into()).to_string())
        .y_label_formatter(&|&value| (value as f32).to_string())
        .y_labels(6)
        .y_desc(unit)
        .draw()
        .map_err(io::Error::other)?;
    // The first line matters most, so it goes on top.
    for (index, line) in chart.lines.iter().enumerate().rev() {
        let steps = line.points.iter().zip(0..).flat_map(|(value, point)| {
            [point * stride, frames.min((point + 1) * stride)].map(|frame| (frame, value / scale))
        });
        plot.draw_series(LineSeries::new(steps, COLOURS[index % COLOURS.len()]))
            .map_err(io::Error::other)?;
    }
    area.present().map_err(io::Error::other)?;
    drop((plot, area));
    Ok(svg)
}
