//! Collects a context's documents, and keeps them within its budget of tokens.

use std::collections::BTreeMap;

use gatepost_llms::LlmsTxt;
use gatepost_page::count_tokens;
use gatepost_text::count;

use super::{Context, ContextOptions, Entry, LeftOut};
use crate::error::Error;

const MAX_BYTES: usize = 256 << 20;
/// After this many documents in a row that do not fit, the rest are not fetched.
const MAX_TOO_LARGE_IN_A_ROW: usize = 8;

pub(super) struct ContextBuilder<'a> {
    file: &'a LlmsTxt,
    options: &'a ContextOptions,
    documents: Vec<(Entry<'a>, String)>,
    tokens: usize,
    bytes: usize,
    too_large_in_a_row: usize,
    /// Whether a page outside `Optional` did not fit, after which no optional page is added.
    has_dropped_required_page: bool,
    failed: Vec<LeftOut>,
    over_budget: Vec<LeftOut>,
}

impl<'a> ContextBuilder<'a> {
    pub(super) fn new(file: &'a LlmsTxt, options: &'a ContextOptions) -> Result<Self, Error> {
        let tokens =
            options.max_tokens.map_or(0, |_| count_tokens(&options.format.whole(file, &[])));
        if options.max_tokens.is_some_and(|most| tokens > most) {
            let problem = "the file's title, summary and details alone take";
            return Err(Error::Invalid(format!(
                "{problem} {}; allow more",
                count(tokens, "token")
            )));
        }
        let (documents, failed, over_budget) = Default::default();
        Ok(Self {
            file,
            options,
            documents,
            tokens,
            bytes: 0,
            too_large_in_a_row: 0,
            has_dropped_required_page: false,
            failed,
            over_budget,
        })
    }

    /// Whether the page of `entry` is still worth fetching.
    pub(super) fn may_have_room_for(&self, entry: Entry<'_>) -> bool {
        self.too_large_in_a_row < MAX_TOO_LARGE_IN_A_ROW
            && !(entry.is_optional && self.has_dropped_required_page)
    }

    /// Records a link whose page failed or, with no error, did not fit.
    pub(super) fn leave_out(&mut self, entry: Entry<'_>, error: Option<Error>) {
        let list = if error.is_some() { &mut self.failed } else { &mut self.over_budget };
        list.push(LeftOut { url: entry.link.url.clone(), line: entry.link.line, error });
    }

    pub(super) fn add(&mut self, entry: Entry<'a>, document: String, tokens: usize) {
        if self.options.max_tokens.is_some_and(|most| self.tokens + tokens > most)
            || self.bytes + document.len() > MAX_BYTES
        {
            self.too_large_in_a_row += 1;
            self.has_dropped_required_page |= !entry.is_optional;
            self.leave_out(entry, None);
        } else {
            (self.tokens, self.bytes, self.too_large_in_a_row) =
                (self.tokens + tokens, self.bytes + document.len(), 0);
            self.documents.push((entry, document));
        }
    }

    /// The tags of the sections have not been counted yet, so the last documents may have to be removed.
    pub(super) fn finish(mut self) -> Context {
        let mut text = self.text();
        while let Some(excess @ 1..) =
            self.options.max_tokens.map(|most| count_tokens(&text).saturating_sub(most))
            && !self.documents.is_empty()
        {
            self.remove_last(excess);
            text = self.text();
        }
        self.failed.sort_by_key(|link| link.line);
        self.over_budget.sort_by_key(|link| link.line);
        let Self { documents, failed, over_budget, .. } = self;
        Context { text, documents: documents.len(), failed, over_budget }
    }

    fn remove_last(&mut self, mut tokens: usize) {
        while tokens > 0
            && let Some((entry, mut removed)) = self.documents.pop()
        {
            if self.documents.last().is_none_or(|(last, _)| last.section != entry.section) {
                removed = self.options.format.section(self.section_name(entry.section), &removed);
            }
            tokens = tokens.saturating_sub(count_tokens(&removed));
            self.leave_out(entry, None);
        }
    }

    fn section_name(&self, section: usize) -> Option<&'a str> {
        section.checked_sub(1).map(|nth| self.file.sections[nth].name.as_str())
    }

    fn text(&self) -> String {
        let mut sections = BTreeMap::<usize, String>::new();
        for (entry, document) in &self.documents {
            sections.entry(entry.section).or_default().push_str(document);
        }
        let named = sections.into_iter().map(|(section, text)| (self.section_name(section), text));
        self.options.format.whole(self.file, &Vec::from_iter(named))
    }
}
