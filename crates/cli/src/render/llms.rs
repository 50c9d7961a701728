//! Prints an llms.txt as an outline.

use std::io::{self, Write};

use gatepost_llms::{Link, LlmsTxt};
use gatepost_text::{count, printable};

use super::table::{Cell, Table};
use crate::output::{BOLD, Output};

pub(crate) fn write(document: &LlmsTxt, output: &mut Output) -> io::Result<()> {
    let title = output.styled(BOLD, printable(document.title.as_deref().unwrap_or("(no title)")));
    writeln!(output, "{title}")?;
    document.summary.iter().try_for_each(|summary| writeln!(output, "{}", printable(summary)))?;
    if !document.top_links.is_empty() {
        write_links("Above the sections", &document.top_links, output)?;
    }
    for section in &document.sections {
        write_links(&section.name, &section.links, output)?;
    }
    if !document.departures.is_empty() {
        let heading = output.styled(BOLD, "Departures from the format");
        writeln!(output, "\n{heading}")?;
    }
    document.departures.iter().try_for_each(|it| writeln!(output, "{:>5}  {}", it.line, it.kind))
}

fn write_links(name: &str, links: &[Link], output: &mut Output) -> io::Result<()> {
    let name = output.styled(BOLD, printable(name));
    writeln!(output, "\n{name} ({})", count(links.len(), "link"))?;
    let mut table = Table::default();
    for link in links {
        table.row([&format!("{:>5}", link.line), &link.title, &link.url].map(Cell::from));
    }
    table.write(output)
}
