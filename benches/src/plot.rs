//! The ratios that have a target, as a picture.

use std::{error::Error, path::Path};

use plotters::prelude::*;

use crate::race::Row;

const MET: RGBColor = RGBColor(31, 119, 180);
const MISSED: RGBColor = RGBColor(230, 126, 34);

/// Draws a bar from 1 to each ratio, and a tick at its target. Of a case's peers that share a target, only the best is drawn.
pub fn draw(cases: &[(String, Vec<Row>)], path: &Path) -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut bars = Vec::new();
    for (case, rows) in cases.iter().rev() {
        for peers in rows.chunk_by(|a, b| a.target == b.target).rev() {
            let best = peers.iter().min_by(|a, b| a.ratio.total_cmp(&b.ratio));
            bars.extend(
                best.and_then(|row| {
                    Some((format!("{case}: {}", row.peer), row.ratio, row.target?))
                }),
            );
        }
    }

    let page = SVGBackend::new(path, (1000, 70 + 17 * bars.len() as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let (least, most) =
        bars.iter().fold((0.5_f64, 2.0_f64), |(least, most), &(_, ratio, target)| {
            (least.min(ratio), most.max(ratio).max(target))
        });
    let mut chart = ChartBuilder::on(&page)
        .margin(10)
        .x_label_area_size(40)
        .y_label_area_size(450)
        .build_cartesian_2d((least / 1.5..most * 2.0).log_scale(), -0.5..bars.len() as f64 - 0.5)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .max_light_lines(0)
        .y_labels(bars.len())
        .y_label_formatter(&|y| {
            bars.get(y.round() as usize).map(|bar| bar.0.clone()).unwrap_or_default()
        })
        .x_label_formatter(&|ratio| format!("{ratio}x"))
        .x_desc("How many times better we are. A tick marks the target, and orange a miss")
        .label_style(("sans-serif", 15))
        .draw()?;
    for (index, &(_, ratio, target)) in bars.iter().enumerate() {
        let (y, colour) = (index as f64, if ratio >= target { MET } else { MISSED });
        let area = chart.plotting_area();
        area.draw(&Rectangle::new([(1.0, y - 0.35), (ratio, y + 0.35)], colour.filled()))?;
        area.draw(&PathElement::new(
            [(target, y - 0.45), (target, y + 0.45)],
            BLACK.stroke_width(2),
        ))?;
        area.draw(&Text::new(
            format!("{ratio:.2}"),
            (1.1 * ratio.max(target), y + 0.3),
            ("sans-serif", 14),
        ))?;
    }
    Ok(page.present()?)
}
