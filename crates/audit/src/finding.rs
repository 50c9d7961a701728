//! A finding, which every output format renders, and the collector that a rule adds them to.

use std::ops::Range;

use gatepost_page::destination;
use gatepost_text::grouped;
use serde::Serialize;
use url::{Position, Url};

use crate::audited_site::AuditedSite;
use crate::evidence::{CheckedLink, FetchedFile};
use crate::url_check::UrlCheck;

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
    /// The edit that `--fix` makes on its line.
    #[serde(skip)]
    pub fix: Option<Fix>,
}

/// Replaces a part of a line.
#[derive(Clone, Debug)]
pub struct Fix {
    /// The part's offset in its line, in UTF-8.
    pub column: usize,
    /// The same in UTF-16, as editors count.
    pub utf16_column: usize,
    pub old: String,
    pub new: String,
    /// Whether it may change what a crawler is allowed to do.
    pub is_unsafe: bool,
}

impl Fix {
    fn new(line: &str, column: usize, old: &str, new: &str) -> Self {
        // A line may hold very many links, so the usual one is not decoded for each.
        let before = &line[..column];
        let utf16_column = if before.is_ascii() { column } else { before.encode_utf16().count() };
        Self { column, utf16_column, old: old.to_owned(), new: new.to_owned(), is_unsafe: false }
    }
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

    /// Offers to write `new` for the first `old` on the line.
    pub(crate) fn fix(
        &mut self,
        file: &FetchedFile,
        old: &str,
        new: &str,
        is_unsafe: bool,
    ) -> &mut Self {
        let line = self.line.map(|line| file.line(line));
        self.fix = line
            .and_then(|line| Some(Fix { is_unsafe, ..Fix::new(line, line.find(old)?, old, new) }));
        self
    }

    /// Offers to point a link at `target`, with the fragment that it has. A relative link stays relative.
    pub(crate) fn fix_link(&mut self, link: &CheckedLink<'_>, target: &Url) -> &mut Self {
        let (written, mut target) = (link.written, target.clone());
        target.set_fragment(written.url.split_once('#').map(|(_, fragment)| fragment));
        let (whole, file) = (destination(&target), link.file.exchange().final_url());
        let is_relative = Url::parse(&written.url).is_err() && target.origin() == link.url.origin();
        // With a `Base URL:` line, a relative link does not start from the file's own URL.
        let is_from_file = !written.url.starts_with('/')
            && file.join(&written.url).is_ok_and(|it| it.path() == link.url.path());
        let from_file = Url::parse(&whole)
            .ok()
            .and_then(|it| file.make_relative(&it))
            .filter(|it| is_from_file && !it.is_empty() && !it.contains(':'));
        let new = match &from_file {
            _ if !is_relative => &whole,
            Some(from_file) => from_file,
            None => &whole[target[..Position::BeforePath].len()..],
        };
        // The link's text may be its URL too, and its destination comes last.
        let source = link.file.line(written.line).get(written.columns.clone());
        let offset = source
            .and_then(|source| source.rfind(&written.url))
            .filter(|_| !written.url.is_empty());
        let line = link.file.line(written.line);
        self.fix =
            offset.map(|offset| Fix::new(line, written.columns.start + offset, &written.url, new));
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
            fix: None,
        })
    }

    pub(crate) fn in_file(&mut self, file: &FetchedFile, message: &str) -> &mut Finding {
        let finding = self.at_url(&file.url, message);
        finding.path.clone_from(&file.path);
        finding
    }

    /// Adds a finding about a page or a twin that was requested.
    pub(crate) fn at_checked(
        &mut self,
        checked: &UrlCheck,
        site: &AuditedSite,
        message: &str,
    ) -> &mut Finding {
        let finding = self.at_url(&site.show(&checked.final_url), message);
        finding.path.clone_from(&checked.path);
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
