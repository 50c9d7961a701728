//! Prints the `tracing` events of every crate on standard error, one line for each.

use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::sync::{Mutex, OnceLock, PoisonError};

use gatepost_text::printable;
use indicatif::ProgressBar;
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::{ParseError, Targets};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, format};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::{Registry, reload};

use crate::output::{BAD, MIXED};

/// Targets are matched by prefix, so this covers every gatepost crate.
const OUR_TARGET: &str = "gatepost";

static PROGRESS_BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Starts printing gatepost's events: INFO and above, with DEBUG if `verbose` is 1 and TRACE from 2.
///
/// The Python package runs many commands in one process, so a later call only replaces the filter.
pub(crate) fn install(verbose: u8) {
    static FILTER: OnceLock<reload::Handle<Targets, Registry>> = OnceLock::new();
    let handle = FILTER.get_or_init(|| {
        let (filter, handle) = reload::Layer::new(Targets::new());
        let printer = tracing_subscriber::fmt::layer()
            .log_internal_errors(false)
            .event_format(OneLine)
            .with_writer(|| Stderr);
        // If the program that embeds us has a subscriber already, our events go to that one.
        let _ = tracing::subscriber::set_global_default(
            tracing_subscriber::registry().with(filter).with(printer),
        );
        handle
    });
    let rust_log = std::env::var("RUST_LOG").unwrap_or_default();
    let chosen = filter(verbose, &rust_log);
    let _ = handle.reload(chosen.as_ref().map_or_else(|_| default_filter(verbose), Clone::clone));
    if let Err(error) = chosen {
        tracing::warn!("RUST_LOG is ignored: {error}; write it as in RUST_LOG=gatepost=debug");
    }
}

/// Names the progress bar that is on the screen, so that it is hidden while a line is printed.
pub(crate) fn set_progress_bar(bar: Option<ProgressBar>) {
    *PROGRESS_BAR.lock().unwrap_or_else(PoisonError::into_inner) = bar;
}

fn default_filter(verbose: u8) -> Targets {
    let level = match verbose {
        0 => Level::INFO,
        1 => Level::DEBUG,
        _ => Level::TRACE,
    };
    Targets::new().with_target(OUR_TARGET, level)
}

/// `RUST_LOG` overrides the default only for the targets that it covers, so that a value set for
/// another program does not hide our warnings.
fn filter(verbose: u8, rust_log: &str) -> Result<Targets, ParseError> {
    if rust_log.is_empty() {
        return Ok(default_filter(verbose));
    }
    let asked: Targets = rust_log.parse()?;
    Ok(match asked.default_level() {
        Some(_) => asked,
        None => default_filter(verbose).with_targets(asked),
    })
}

/// Formats INFO and above for the user, and DEBUG and TRACE with level, target and fields.
struct OneLine;

impl<S, N> FormatEvent<S, N> for OneLine
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        _: &FmtContext<'_, S, N>,
        mut line: format::Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut text = EventText::default();
        event.record(&mut text);
        let (message, fields) = (printable(&text.message), printable(&text.fields));
        let (red, yellow) = (BAD.bold(), MIXED.bold());
        match *event.metadata().level() {
            Level::ERROR => writeln!(line, "{red}error:{red:#} {message}"),
            Level::WARN => writeln!(line, "{yellow}warning:{yellow:#} {message}"),
            Level::INFO => writeln!(line, "{message}"),
            level => writeln!(line, "{level} {}: {message}{fields}", event.metadata().target()),
        }
    }
}

#[derive(Default)]
struct EventText {
    message: String,
    /// The other fields, each as ` name=value`.
    fields: String,
}

impl Visit for EventText {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let _ = match field.name() {
            "message" => write!(self.message, "{value:?}"),
            name => write!(self.fields, " {name}={value:?}"),
        };
    }
}

/// Standard error, without colour unless it is a terminal. Each `write` is given one whole line.
struct Stderr;

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let print = || anstream::stderr().write_all(line).map(|()| line.len());
        match &*PROGRESS_BAR.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek};

    use super::*;

    #[test]
    fn each_level_has_its_form_and_control_characters_are_escaped() {
        let mut file = tempfile::tempfile().unwrap();
        let printer = tracing_subscriber::fmt::layer()
            .event_format(OneLine)
            .with_writer(file.try_clone().unwrap());
        tracing::subscriber::with_default(tracing_subscriber::registry().with(printer), || {
            tracing::error!("no file");
            tracing::warn!(hidden = 1, "a\u{1b}[2Jb\nc");
            tracing::info!("3 domains");
            tracing::debug!(target: "gatepost_x", rows = 2, name = %"a\rb", "committed");
        });
        let mut printed = String::new();
        file.rewind().unwrap();
        file.read_to_string(&mut printed).unwrap();
        assert_eq!(
            anstream::adapter::strip_str(&printed).to_string(),
            "error: no file\nwarning: a\\u{1b}[2Jb\\nc\n3 domains\nDEBUG gatepost_x: committed rows=2 name=a\\rb\n"
        );
    }

    #[test]
    fn rust_log_overrides_the_targets_that_it_covers() {
        let shows = |verbose, rust_log, target, level| {
            filter(verbose, rust_log).unwrap().would_enable(target, &level)
        };
        assert!(shows(0, "", "gatepost_census::fleet", Level::INFO));
        assert!(!shows(0, "", "gatepost_census", Level::DEBUG));
        assert!(shows(1, "", "gatepost_census", Level::DEBUG));
        assert!(!shows(1, "", "gatepost_census", Level::TRACE));
        assert!(shows(2, "", "gatepost_census", Level::TRACE));
        assert!(!shows(2, "", "hickory_resolver", Level::ERROR));
        assert!(shows(0, "h2=debug", "h2", Level::DEBUG));
        assert!(shows(0, "h2=debug", "gatepost", Level::WARN));
        assert!(!shows(2, "error", "gatepost", Level::WARN));
        assert!(!shows(0, "gatepost=off", "gatepost_net", Level::ERROR));
        assert!(filter(0, "gatepost=loud").is_err());
    }
}
