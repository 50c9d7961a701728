//! The one kind of diagnostic that every output format renders.

use std::ops::Range;

use serde::Serialize;

use crate::evidence::{CheckedLink, FetchedFile};

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// The file or page that has the fault; a path if its URL is not known.
    pub url: String,
    /// Where that is on disk, for a file or folder.
    pub path: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    pub help: String,
    /// The link or other URL that the finding is about.
    pub link: Option<String>,
    /// Findings of one rule with one topic are repeats of each other.
    #[serde(skip)]
    pub topic: String,
    /// The line itself, then any others that explain it.
    #[serde(skip)]
    pub excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug)]
pub struct Excerpt {
    /// A path or URL.
    pub source: String,
    pub line: usize,
    /// The line, or the part of a long one that holds the marked bytes.
    pub text: String,
    pub marked: Range<usize>,
    pub label: &'static str,
}

impl Excerpt {
    fn new(
        file: &FetchedFile,
        line: usize,
        marked: Option<Range<usize>>,
        label: &'static str,
    ) -> Self {
        const CONTEXT: usize = 80;
        const MOST_MARKED: usize = 300;
        let text = file.line(line);
        let marked = marked.unwrap_or(text.len() - text.trim_start().len()..text.trim_end().len());
        let start = text.floor_char_boundary(marked.start);
        let end = text.floor_char_boundary(marked.end.clamp(start, start + MOST_MARKED));
        let shown = text.floor_char_boundary(start.saturating_sub(CONTEXT))
            ..text.floor_char_boundary(end + CONTEXT);
        let marked = start - shown.start..end - shown.start;
        let ellipsis = if shown.end < text.len() { "…" } else { "" };
        Self {
            source: file.name().to_owned(),
            line,
            text: text[shown].to_owned() + ellipsis,
            marked,
            label,
        }
    }
}

impl Finding {
    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = help.into();
        self
    }

    pub(crate) fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    pub(crate) fn topic(&mut self, topic: impl Into<String>) -> &mut Self {
        self.topic = topic.into();
        self
    }

    pub(crate) fn about(&mut self, link: &str) -> &mut Self {
        self.link = Some(link.to_owned());
        self
    }

    /// Shows another line that explains this one.
    pub(crate) fn citing(
        &mut self,
        file: &FetchedFile,
        line: usize,
        label: &'static str,
    ) -> &mut Self {
        self.excerpts.push(Excerpt::new(file, line, None, label));
        self
    }
}

/// Past this many, one rule's findings are only counted.
const MAX_PER_RULE: usize = 10_000;

/// What one rule has found.
pub(crate) struct Findings {
    rule: &'static str,
    severity: Severity,
    found: Vec<Finding>,
    dropped: usize,
}

impl Findings {
    pub(crate) fn new(rule: &'static str, severity: Severity) -> Self {
        Self { rule, severity, found: Vec::new(), dropped: 0 }
    }

    /// A finding about a URL as a whole.
    pub(crate) fn at_url(
        &mut self,
        url: impl Into<String>,
        message: impl Into<String>,
    ) -> &mut Finding {
        if self.found.len() > MAX_PER_RULE {
            self.found.pop();
            self.dropped += 1;
        }
        self.found.push_mut(Finding {
            rule: self.rule,
            severity: self.severity,
            url: url.into(),
            path: None,
            line: None,
            message: message.into(),
            help: String::new(),
            link: None,
            topic: String::new(),
            excerpts: Vec::new(),
        })
    }

    pub(crate) fn in_file(
        &mut self,
        file: &FetchedFile,
        message: impl Into<String>,
    ) -> &mut Finding {
        let finding = self.at_url(&file.url, message);
        finding.path.clone_from(&file.path);
        finding
    }

    pub(crate) fn at_line(
        &mut self,
        file: &FetchedFile,
        line: usize,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.at_columns(file, line, None, message)
    }

    pub(crate) fn at_link(
        &mut self,
        link: &CheckedLink<'_>,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.at_columns(link.file, link.written.line, Some(link.written.columns.clone()), message)
            .about(&link.shown)
    }

    fn at_columns(
        &mut self,
        file: &FetchedFile,
        line: usize,
        columns: Option<Range<usize>>,
        message: impl Into<String>,
    ) -> &mut Finding {
        let finding = self.in_file(file, message);
        finding.line = Some(line);
        finding.excerpts.push(Excerpt::new(file, line, columns, ""));
        finding
    }

    pub(crate) fn finish(mut self) -> Vec<Finding> {
        if let Some(last) = self.found.last_mut().filter(|_| self.dropped > 0) {
            last.message += &format!(
                " ({} more of this rule are not listed)",
                gatepost_text::grouped(self.dropped)
            );
        }
        self.found
    }
}
