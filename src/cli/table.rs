//! Prints rows in aligned columns.

use std::io::{self, Write};

/// Columns that are empty below their heading are left out.
pub fn print<const N: usize>(
    headings: [&str; N],
    rows: &[[String; N]],
    out: &mut impl Write,
) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let columns: Vec<(usize, usize)> = (0..N)
        .filter_map(|column| Some((column, width(column).filter(|&width| width > 0)?)))
        // One very long cell should not push every other row across the screen.
        .map(|(column, width)| (column, width.clamp(headings[column].len(), 40)))
        .collect();
    for row in [headings.map(String::from)].iter().chain(rows) {
        let cells = columns.iter().map(|&(column, width)| format!("  {:width$}", row[column]));
        writeln!(out, "{}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}
