//! Writes data to standard output and messages to standard error, in colour only on a terminal.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use gatepost_text::printable;
use serde::Serialize;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const MIXED: Style = AnsiColor::Yellow.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();

pub(crate) struct Output {
    /// It is not locked, since the MCP server writes from another thread.
    writer: BufWriter<Box<dyn Write + Send>>,
    has_colour: bool,
}

impl Output {
    pub(crate) fn stdout() -> Self {
        Self::new(io::stdout())
    }

    /// For the summary of a command whose data goes to standard output.
    pub(crate) fn stderr() -> Self {
        Self::new(io::stderr())
    }

    fn new(stream: impl RawStream + AsLockedWrite + Send + 'static) -> Self {
        let has_colour = AutoStream::choice(&stream) != ColorChoice::Never;
        // Without colour nothing styled is written, so there is nothing to strip.
        let choice = if has_colour { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
        Self { writer: BufWriter::new(Box::new(AutoStream::new(stream, choice))), has_colour }
    }

    pub(crate) fn has_colour(&self) -> bool {
        self.has_colour
    }

    pub(crate) fn styled(&self, style: Style, text: impl Display) -> String {
        if self.has_colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    pub(crate) fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut self.writer, value)?;
        writeln!(self)
    }

    pub(crate) fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.writer, value)?;
        writeln!(self)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

pub(crate) fn report_error(error: &impl Display) {
    report("error", BAD, error);
}

pub(crate) fn report_refusal(refusal: &impl Display) {
    report("refused", BAD, refusal);
}

pub(crate) fn report_warning(warning: &impl Display) {
    report("warning", MIXED, warning);
}

pub(crate) fn report_note(line: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

fn report(level: &str, style: Style, message: &impl Display) {
    let (style, message) = (style.bold(), message.to_string());
    // If standard error is closed, there is nowhere to report that.
    let _ = writeln!(anstream::stderr(), "{style}{level}:{style:#} {}", printable(&message));
}
