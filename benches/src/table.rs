//! The results, as a table or as JSON.

use std::io::{self, Write};

use serde::Serialize;

use crate::race::Row;

/// Prints each case as it finishes.
pub fn write_text(
    cases: impl Iterator<Item = (String, Vec<Row>)>,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(
        out,
        "{:44} {:>9} {:>9} {:8} {:>8} {:>7}",
        "case and peer", "ours", "peer", "", "ratio", "target"
    )?;
    for (case, rows) in cases {
        writeln!(out, "{case}{}", if rows.is_empty() { ": nothing to measure" } else { "" })?;
        for Row { peer, ours, theirs, unit, ratio, target } in rows {
            let verdict = target.map(|target| {
                format!(" {target:>6}x  {}", if ratio >= target { "met" } else { "MISSED" })
            });
            writeln!(
                out,
                "  {peer:42} {ours:9.4} {theirs:9.4} {unit:8} {ratio:7.2}x{}",
                verdict.unwrap_or_default()
            )?;
        }
    }
    Ok(())
}

pub fn write_json(
    cases: impl Iterator<Item = (String, Vec<Row>)>,
    out: &mut impl Write,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Entry {
        case: String,
        peer: &'static str,
        ratio: f64,
        target: Option<f64>,
    }
    let entries = cases.flat_map(|(case, rows)| {
        // A case that measures one peer in several ways is split by them.
        let is_split =
            rows.iter().any(|a| rows.iter().any(|b| a.peer == b.peer && a.unit != b.unit));
        rows.into_iter().map(move |Row { peer, ratio, target, unit, .. }| Entry {
            case: if is_split { format!("{case}/{unit}") } else { case.clone() },
            peer,
            ratio,
            target,
        })
    });
    serde_json::to_writer_pretty(&mut *out, &entries.collect::<Vec<_>>())?;
    writeln!(out)
}
