//! Writes a document as text for a terminal.

use std::io::{self, Write};

use anstyle::Style;
use gatepost_text::{grouped, printable};

use super::{Block, Document, Entry, Figure, Grid, Series, percent};
use crate::output::{BOLD, MIXED, Output};
use crate::render::table::{Cell, Table};

const WIDTH: usize = 100;
/// The bars of a sparkline, from zero up to the highest value of the series.
const SPARKLINE_BARS: [char; 9] = ['.', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

impl Document {
    pub(crate) fn write_text(&self, output: &mut Output) -> io::Result<()> {
        let mut last = None;
        // A stacked bar only repeats the numbers of a grid, so the text leaves it out.
        for block in self.blocks.iter().filter(|block| !matches!(block, Block::Stack(_))) {
            match (last.replace(block), block) {
                (None, _) | (Some(Block::Series(_)), Block::Series(_)) => {}
                _ => writeln!(output)?,
            }
            write_block(block, output)?;
        }
        Ok(())
    }
}

fn write_block(block: &Block, output: &mut Output) -> io::Result<()> {
    match block {
        Block::Title(text) => write_underlined(text, "=", output),
        Block::Heading(text) => write_underlined(text, "-", output),
        Block::Subheading(text) => write_wrapped(BOLD, "", text, output),
        Block::Paragraph(text) => write_wrapped(Style::new(), "", text, output),
        // `MIXED` is yellow, the style between `GOOD` and `BAD`.
        Block::Warning(text) => write_wrapped(MIXED, "warning: ", text, output),
        Block::Bullets(items) => {
            items.iter().try_for_each(|item| write_wrapped(Style::new(), "- ", item, output))
        }
        Block::Figures(figures) => write_rows(output, figures.iter().map(figure_row)),
        Block::Facts(facts) => {
            write_rows(output, facts.iter().map(|(name, value)| [name.into(), value.into()]))
        }
        Block::Grid(grid) => write_grid(grid, output),
        Block::Command(command) => writeln!(output, "  {}", printable(command)),
        Block::Quote { caption, text } => {
            writeln!(output, "{}", printable(caption))?;
            text.lines().try_for_each(|line| {
                writeln!(output, "{}", format!("  | {}", printable(line)).trim_end())
            })
        }
        Block::Stack(_) => Ok(()),
        Block::Series(series) => write_series(series, output),
    }
}

fn figure_row(Figure { value, label, note }: &Figure) -> [Cell; 2] {
    [Cell::styled(BOLD, value).flush_right(true), format!("{label}: {note}").into()]
}

fn write_underlined(text: &str, mark: &str, output: &mut Output) -> io::Result<()> {
    let text = printable(text);
    writeln!(output, "{}\n{}", output.styled(BOLD, &text), mark.repeat(text.chars().count()))
}

/// Wraps the text, and indents later lines by the width of `lead`.
fn write_wrapped(style: Style, lead: &str, text: &str, output: &mut Output) -> io::Result<()> {
    let (text, mut line) = (printable(text), lead.to_owned());
    for (nth, word) in text.split(' ').enumerate() {
        if nth > 0 && line.chars().count() + word.chars().count() > WIDTH {
            writeln!(output, "{}", output.styled(style, line.trim_end()))?;
            line = " ".repeat(lead.len());
        }
        line.extend([word, " "]);
    }
    writeln!(output, "{}", output.styled(style, line.trim_end()))
}

fn write_rows<R: IntoIterator<Item = Cell>>(
    output: &mut Output,
    rows: impl Iterator<Item = R>,
) -> io::Result<()> {
    let mut table = Table::default();
    rows.for_each(|row| table.row(row));
    table.write(output)
}

fn write_grid(grid: &Grid, output: &mut Output) -> io::Result<()> {
    if grid.shown == 0 {
        let rows = grouped(grid.rows.len());
        return writeln!(output, "--format json has the {rows} rows of this.");
    }
    let cell = |entry: &Entry| match entry {
        Entry::Text(text) | Entry::Number(text) => Cell::from(text),
        Entry::Percent(share) | Entry::Bar(share, _) => Cell::from(share.to_string()),
    };
    let headings = Vec::from_iter(grid.headings.iter().map(|heading| Cell::styled(BOLD, heading)));
    let rows = grid.rows[..grid.shown].iter().map(|row| row.iter().map(cell).collect());
    let aligned = |row: Vec<Cell>| {
        row.into_iter().enumerate().map(|(nth, cell)| cell.flush_right(grid.is_numeric(nth)))
    };
    write_rows(output, [headings].into_iter().chain(rows).map(aligned))?;
    match grid.rows.len() - grid.shown {
        0 => Ok(()),
        more => writeln!(output, "and {} more, in --format json", grouped(more)),
    }
}

fn write_series(series: &Series, output: &mut Output) -> io::Result<()> {
    let highest = series.highest();
    write!(output, "{:<23}", printable(&series.label))?;
    for point in &series.points {
        let bar = SPARKLINE_BARS[((point.fraction / highest * 8.0).ceil() as usize).min(8)];
        let style = if point.is_flagged { MIXED } else { Style::new() };
        write!(output, "{}", output.styled(style, bar))?;
    }
    writeln!(output, "  at most {}", percent(highest))
}
