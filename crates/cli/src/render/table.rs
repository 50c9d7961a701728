//! Prints columns of text. Cells are padded by display width, in which a Chinese character takes two columns.

use std::io::{self, Write};

use anstyle::Style;
use gatepost_text::printable;
use unicode_width::UnicodeWidthStr;

use crate::output::Output;

/// A wider cell shifts the rest of its own row, and does not widen the column.
const MAX_COLUMN_WIDTH: usize = 48;

#[derive(Default)]
pub(crate) struct Table {
    rows: Vec<Vec<Cell>>,
}

pub(crate) struct Cell {
    text: String,
    style: Style,
    is_flush_right: bool,
}

impl Cell {
    pub(crate) fn styled(style: Style, text: impl AsRef<str>) -> Self {
        Self { text: printable(text.as_ref()).into_owned(), style, is_flush_right: false }
    }

    pub(crate) fn flush_right(self, is_flush_right: bool) -> Self {
        Self { is_flush_right, ..self }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::styled(Style::new(), text)
    }
}

impl Table {
    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub(crate) fn write(&self, output: &mut Output) -> io::Result<()> {
        let mut widths: Vec<usize> = Vec::new();
        for row in &self.rows {
            widths.resize(widths.len().max(row.len()), 0);
            // A row's last cell, if left-aligned, may overflow and does not widen its column.
            let runs_on = row.last().is_some_and(|cell| !cell.is_flush_right);
            for (width, cell) in widths.iter_mut().zip(&row[..row.len() - usize::from(runs_on)]) {
                *width = (*width).max(cell.text.width()).min(MAX_COLUMN_WIDTH);
            }
        }
        for row in &self.rows {
            let padded = |(cell, width): (&Cell, &usize)| {
                let text = output.styled(cell.style, &cell.text);
                let padding = " ".repeat(width.saturating_sub(cell.text.width()));
                if cell.is_flush_right { padding + &text } else { text + &padding }
            };
            let line = row.iter().zip(&widths).map(padded).collect::<Vec<_>>().join("  ");
            writeln!(output, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
