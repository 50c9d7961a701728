//! Writes a document as Markdown, for an issue, a pull request or a job's summary.

use std::io::{self, Write};

use gatepost_page::as_inline_text;
use gatepost_text::{grouped, printable};

use super::{Block, Document, Entry, Grid};

impl Document {
    pub(crate) fn write_markdown(&self, output: &mut impl Write) -> io::Result<()> {
        let blocks = Vec::from_iter(self.blocks.iter().map(markdown).filter(|it| !it.is_empty()));
        writeln!(output, "{}", blocks.join("\n\n"))
    }
}

/// Charts have no form in Markdown, and give an empty text.
fn markdown(block: &Block) -> String {
    let list = |items: Vec<String>| {
        Vec::from_iter(items.iter().map(|item| format!("- {item}"))).join("\n")
    };
    let indented = |text: &str| {
        Vec::from_iter(text.lines().map(|it| format!("    {}", printable(it)))).join("\n")
    };
    match block {
        Block::Title(text) => format!("# {}", inline(text)),
        Block::Heading(text) => format!("## {}", inline(text)),
        Block::Subheading(text) => format!("### {}", inline(text)),
        Block::Paragraph(text) => inline(text),
        Block::Warning(text) => format!("> {}", inline(text)),
        Block::Bullets(items) => list(items.iter().map(|item| inline(item)).collect()),
        Block::Figures(figures) => list(
            figures
                .iter()
                .map(|it| format!("{}: **{}**", inline(&it.label), inline(&it.value)))
                .collect(),
        ),
        Block::Facts(facts) => {
            list(facts.iter().map(|(name, value)| inline(&format!("{name}: {value}"))).collect())
        }
        Block::Grid(grid) => table(grid),
        Block::Command(command) => indented(command),
        Block::Quote { caption, text } => format!("{}\n\n{}", inline(caption), indented(text)),
        Block::Stack(_) | Block::Series(_) => String::new(),
    }
}

fn table(grid: &Grid) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let cell = |entry: &Entry| match entry {
        Entry::Text(text) | Entry::Number(text) => inline(text).replace('|', "\\|"),
        Entry::Percent(share) | Entry::Bar(share, _) => inline(&share.to_string()),
    };
    let head = [line(grid.headings.clone()), line(vec!["---".to_owned(); grid.headings.len()])];
    let rows = grid.rows[..grid.shown].iter().map(|row| line(row.iter().map(cell).collect()));
    let more = grid.rows.len() - grid.shown;
    let rest =
        (more > 0).then(|| format!("\nand {} more, in `--format html` or `json`", grouped(more)));
    Vec::from_iter(head.into_iter().chain(rows).chain(rest)).join("\n")
}

/// Escapes text, except that the parts between backticks stay code.
fn inline(text: &str) -> String {
    let escaped = |part: &str| {
        let space = |is_there: bool| if is_there { " " } else { "" };
        format!(
            "{}{}{}",
            space(part.starts_with(' ')),
            as_inline_text(part),
            space(part.ends_with(' ') && part != " ")
        )
    };
    // With nothing between them, two code spans would run together and could leave one unclosed.
    let text = printable(text).replace("``", "'");
    let parts = text.split('`').enumerate().filter(|(_, part)| !part.is_empty());
    parts
        .map(|(nth, part)| if nth % 2 == 1 { format!("`{part}`") } else { escaped(part) })
        .collect()
}
