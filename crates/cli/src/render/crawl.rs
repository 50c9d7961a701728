//! Shows a crawl's progress, and prints its summary.

use std::convert::Infallible;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Instant;

use gatepost_agent::{CrawlProgress, CrawlSummary, SkipReason, WrittenFolder};
use gatepost_text::{count, grouped, join_some, printable};

use super::progress_bar::{Bar, LINE_EVERY, REFRESH_EVERY};
use crate::output::{self, Output};

/// Shows the progress until this future is dropped: a bar on a terminal, or else plain lines.
pub(crate) async fn follow(progress: &CrawlProgress) -> Infallible {
    let bar = io::stderr().is_terminal().then(|| Bar::new(1, "{wide_bar:.green} {msg}"));
    let mut last_line = Instant::now();
    loop {
        let (pages, queued) = (progress.pages(), progress.queued());
        let message = format!("{} read, {} waiting", count(pages, "page"), grouped(queued));
        if let Some(bar) = &bar {
            bar.set_length((pages + queued).max(1) as u64);
            bar.set_position(pages as u64);
            bar.set_message(message);
        } else if last_line.elapsed() >= LINE_EVERY {
            last_line = Instant::now();
            tracing::info!("{message}");
        }
        tokio::time::sleep(REFRESH_EVERY).await;
    }
}

pub(crate) fn write(summary: &CrawlSummary, output: &mut Output) -> io::Result<()> {
    lines(summary).iter().try_for_each(|line| writeln!(output, "{}", printable(line)))?;
    output.flush()
}

/// Prints the summary on standard error.
pub(crate) fn report(summary: &CrawlSummary) {
    lines(summary).iter().for_each(|line| output::report_note(line));
}

pub(crate) fn report_folder(
    folder: &Path,
    WrittenFolder { files, removed, left_alone, .. }: &WrittenFolder,
) {
    let removed =
        if *removed > 0 { format!(", and {} removed", grouped(*removed)) } else { String::new() };
    output::report_note(&format!(
        "{} in {}{removed}",
        count(*files, "Markdown file"),
        folder.display()
    ));
    if !left_alone.is_empty() {
        let paths = join_some(&Vec::from_iter(left_alone.iter().map(|it| it.to_string_lossy())), 5);
        output::report_warning(&format!(
            "not written, since a link or a file of yours is in the way: {paths}"
        ));
    }
}

fn lines(summary: &CrawlSummary) -> Vec<String> {
    let [new, changed, same, gone] =
        [summary.new, summary.changed, summary.same, summary.gone].map(grouped);
    let pages = count(summary.pages(), "page");
    let mut lines = vec![format!(
        "{pages} under {}: {new} new, {changed} changed, {same} same; {gone} gone",
        summary.root
    )];
    if summary.stale > 0 {
        lines.push(format!("kept, though not read this time: {}", count(summary.stale, "page")));
    }
    for skipped in &summary.skipped {
        lines.push(format!(
            "left out {} {}",
            count(skipped.count, "URL"),
            skipped.reason.description()
        ));
        // These are as the user expects, and need no examples.
        let is_routine = matches!(
            skipped.reason,
            SkipReason::Duplicate
                | SkipReason::Excluded
                | SkipReason::MaxPages
                | SkipReason::NotText
        );
        for (url, detail) in skipped.examples.iter().take(if is_routine { 0 } else { 3 }) {
            lines.push(format!(
                "  {url}{}",
                detail.as_ref().map(|it| format!(": {it}")).unwrap_or_default()
            ));
        }
    }
    lines.extend(summary.notes.iter().map(|note| format!("note: {note}")));
    lines
}
