//! A finding, which every output format renders, and the collector that a rule adds them to.

use std::ops::Range;

use gatepost_text::grouped;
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
    /// The URL of the file or page that has the fault, or its path if the URL is not known.
    pub url: String,
    /// Its path on disk, if the target is a file or folder.
    pub path: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    pub help: String,
    /// The link or other URL that the finding is about.
    pub link: Option<String>,
    /// The text format folds a rule's findings into one if they have the same topic.
    #[serde(skip)]
    pub topic: String,
    /// The line that has the fault, followed by any others that explain it.
    #[serde(skip)]
    pub excerpts: Vec<Excerpt>,
}

#[derive(Clone, Debug)]
pub struct Excerpt {
    /// The path or URL of the file.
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
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT));
        let to = text.floor_char_boundary(end + CONTEXT);
        let text = text[from..to].to_owned() + if to < text.len() { "…" } else { "" };
        Self { source: file.name().to_owned(), line, text, marked: start - from..end - from, label }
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

    fn locate(&mut self, excerpt: Excerpt) -> &mut Self {
        self.line = Some(excerpt.line);
        self.excerpts.push(excerpt);
        self
    }

    /// Shows another line that explains this one.
    pub(crate) fn cite(&mut self, file: &FetchedFile, line: usize, label: &'static str) {
        self.excerpts.push(Excerpt::new(file, line, None, label));
    }
}

/// A rule's findings beyond this many are counted and not listed.
const MAX_PER_RULE: usize = 10_000;

/// Collects the findings of one rule.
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

    /// Adds a finding about a URL as a whole.
    pub(crate) fn at_url(&mut self, url: &str, message: &str) -> &mut Finding {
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

    pub(crate) fn in_file(&mut self, file: &FetchedFile, message: &str) -> &mut Finding {
        let finding = self.at_url(&file.url, message);
        finding.path.clone_from(&file.path);
        finding
    }

    pub(crate) fn at_line(
        &mut self,
        file: &FetchedFile,
        line: usize,
        message: &str,
    ) -> &mut Finding {
        self.in_file(file, message).locate(Excerpt::new(file, line, None, ""))
    }

    pub(crate) fn at_link(&mut self, link: &CheckedLink<'_>, message: &str) -> &mut Finding {
        let excerpt =
            Excerpt::new(link.file, link.written.line, Some(link.written.columns.clone()), "");
        self.in_file(link.file, message).locate(excerpt).about(&link.shown)
    }

    pub(crate) fn finish(mut self) -> Vec<Finding> {
        if let Some(last) = self.found.last_mut().filter(|_| self.dropped > 0) {
            last.message +=
                &format!(" ({} more of this rule are not listed)", grouped(self.dropped));
        }
        self.found
    }
}
