//! One context from an llms.txt and the pages that it lists.

mod layout;

use std::collections::{BTreeMap, HashSet};
use std::pin::pin;

use futures_util::{StreamExt, stream};
use gatepost_llms::{Link, LinkForm, LlmsTxt};
use gatepost_page::count_tokens;
use gatepost_robots::Use;
use gatepost_text::{count, grouped};
use url::Url;

use crate::client::web_address;
use crate::fetch::{Fetch, off_the_runtime};
use crate::{Client, Error, FetchOptions, Source};

const MAX_LINKS: usize = 10_000;
const MAX_LINKS_WITH_REPEATS: usize = 100_000;
const MAX_BYTES: usize = 256 << 20;
/// After so many documents in a row that do not fit, the rest are not fetched.
const MISFITS_TO_STOP: usize = 8;

/// How to build a context. Start from the default, and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContextOptions {
    /// Where the file is, for its relative links.
    pub base_url: Option<Url>,
    /// XML by default.
    pub format: ContextFormat,
    /// Whether to include the section `Optional`.
    pub optional: bool,
    /// Whole documents are left out until it fits, those of `Optional` first.
    pub max_tokens: Option<usize>,
    /// As in [`FetchOptions`].
    pub purpose: Option<Use>,
    /// Pages under way at once: 8 by default, and at most 4 on one origin.
    pub concurrency: usize,
}

impl Default for ContextOptions {
    fn default() -> Self {
        Self {
            base_url: None,
            format: ContextFormat::Xml,
            optional: false,
            max_tokens: None,
            purpose: None,
            concurrency: 8,
        }
    }
}

/// How a context is written.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ContextFormat {
    /// Well-formed, with the elements of `llms_txt2ctx`.
    Xml,
    /// A heading for each section and each document.
    Markdown,
}

/// An llms.txt with its pages.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Context {
    /// The whole of it.
    pub text: String,
    /// How many pages it holds.
    pub documents: usize,
    /// Links that are dead or refused, in file order.
    pub failed: Vec<LeftOut>,
    /// Links that there was no room for.
    pub over_budget: Vec<LeftOut>,
}

/// A link whose page is not in the context.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeftOut {
    /// As it is written.
    pub url: String,
    /// In llms.txt.
    pub line: usize,
    /// Why, unless it is for want of room.
    pub error: Option<Error>,
}

/// A link, with the number of its section; 0 is above the first.
#[derive(Clone, Copy)]
struct Entry<'f> {
    link: &'f Link,
    section: usize,
    is_optional: bool,
}

impl Client {
    /// Fetches each listed page once, as [`Self::fetch`] would. One that fails is reported, and left out.
    pub async fn context(
        &self,
        file: &LlmsTxt,
        options: &ContextOptions,
    ) -> Result<Context, Error> {
        let entries = entries(file, options)?;
        let mut draft = Draft::new(file, options)?;
        let fetches =
            Vec::from_iter(entries.iter().map(|entry| self.document(file, entry.link, options)));
        let mut documents = pin!(stream::iter(fetches).buffered(options.concurrency.max(1)));
        for &entry in &entries {
            let is_too_late =
                draft.misfits >= MISFITS_TO_STOP || entry.is_optional && draft.lacks_an_essential;
            match if is_too_late { None } else { documents.next().await } {
                Some(Ok((document, tokens))) => draft.add(entry, document, tokens),
                Some(Err(error)) => draft.failed.push(left_out(entry, Some(error))),
                None => draft.over_budget.push(left_out(entry, None)),
            }
        }
        Ok(draft.finish())
    }

    /// With its tokens, if they matter.
    async fn document(
        &self,
        file: &LlmsTxt,
        link: &Link,
        options: &ContextOptions,
    ) -> Result<(String, usize), Error> {
        let url = web_address(target(file, link, options)?.as_str())?;
        let how = FetchOptions { purpose: options.purpose, ..FetchOptions::default() };
        let page = Box::pin(Fetch::new(&self.0, url, how, false).run()).await?;
        let problem = match page.source {
            Source::Binary => "it is not text",
            _ if page.is_not_found => "it says that there is no such page",
            _ if page.content.trim().is_empty() => "it has no text",
            _ if page.final_url.path() == "/" && page.url.path().ends_with(".md") => {
                "it redirects to the home page"
            }
            _ => {
                let (document, is_counted) = (
                    options.format.document(link, &page.url, &page.content),
                    options.max_tokens.is_some(),
                );
                let counted = move || {
                    let tokens = if is_counted { count_tokens(&document) } else { 0 };
                    (document, tokens)
                };
                return Ok(off_the_runtime(counted).await);
            }
        };
        Err(Error::unreadable(&page.url, problem))
    }
}

/// In the order in which they get room. A link in another's notes is no document of its own.
fn entries<'f>(file: &'f LlmsTxt, options: &ContextOptions) -> Result<Vec<Entry<'f>>, Error> {
    let sections = file.sections.iter().map(|section| (&section.links, section.is_optional));
    let mut entries = Vec::new();
    for (section, (links, is_optional)) in
        [(&file.top_links, false)].into_iter().chain(sections).enumerate()
    {
        let has_items = section == 0 || links.iter().any(|link| link.form == LinkForm::Item);
        let listed = links.iter().filter(|link| !has_items || link.form != LinkForm::Inline);
        entries.extend(listed.map(|link| Entry { link, section, is_optional }));
    }
    entries.retain(|entry| options.optional || !entry.is_optional);
    entries.sort_by_key(|entry| entry.is_optional);
    if entries.len() <= MAX_LINKS_WITH_REPEATS {
        let mut seen = HashSet::new();
        entries.retain(|entry| {
            let target = target(file, entry.link, options);
            seen.insert(
                target.map_or(entry.link.url.clone(), |url| {
                    url[..url::Position::AfterQuery].to_owned()
                }),
            )
        });
    }
    if entries.len() > MAX_LINKS {
        let (links, limit) = (count(entries.len(), "link"), grouped(MAX_LINKS));
        return Err(Error::Invalid(format!(
            "the file has {links}, and the limit is {limit}; take a part of it"
        )));
    }
    Ok(entries)
}

fn target(file: &LlmsTxt, link: &Link, options: &ContextOptions) -> Result<Url, Error> {
    let location = options.base_url.clone().or_else(|| file.base_url.as_ref()?.parse().ok());
    location.map_or_else(|| link.url.parse(), |location| file.resolve(link, &location)).map_err(
        |error| {
            Error::Invalid(match error {
                url::ParseError::RelativeUrlWithoutBase => {
                    format!("{} is relative; give the base URL (--base-url) at which the file is published", link.url)
                }
                error => format!("{} is no URL: {error}", link.url),
            })
        },
    )
}

fn left_out(entry: Entry<'_>, error: Option<Error>) -> LeftOut {
    LeftOut { url: entry.link.url.clone(), line: entry.link.line, error }
}

struct Draft<'a> {
    file: &'a LlmsTxt,
    options: &'a ContextOptions,
    documents: Vec<(Entry<'a>, String)>,
    tokens: usize,
    bytes: usize,
    /// In a row.
    misfits: usize,
    lacks_an_essential: bool,
    failed: Vec<LeftOut>,
    over_budget: Vec<LeftOut>,
}

impl<'a> Draft<'a> {
    fn new(file: &'a LlmsTxt, options: &'a ContextOptions) -> Result<Self, Error> {
        let tokens =
            options.max_tokens.map_or(0, |_| count_tokens(&options.format.whole(file, &[])));
        if options.max_tokens.is_some_and(|most| tokens > most) {
            return Err(Error::Invalid(format!(
                "the file's title, summary and details alone take {}; allow more",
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
            misfits: 0,
            lacks_an_essential: false,
            failed,
            over_budget,
        })
    }

    fn add(&mut self, entry: Entry<'a>, document: String, tokens: usize) {
        if self.options.max_tokens.is_some_and(|most| self.tokens + tokens > most)
            || self.bytes + document.len() > MAX_BYTES
        {
            self.misfits += 1;
            self.lacks_an_essential |= !entry.is_optional;
            self.over_budget.push(left_out(entry, None));
        } else {
            (self.tokens, self.bytes, self.misfits) =
                (self.tokens + tokens, self.bytes + document.len(), 0);
            self.documents.push((entry, document));
        }
    }

    /// The sections' own tags were not counted, so the last documents may yet have to go.
    fn finish(mut self) -> Context {
        let mut text = self.text();
        while let Some(excess @ 1..) =
            self.options.max_tokens.map(|most| count_tokens(&text).saturating_sub(most))
            && !self.documents.is_empty()
        {
            self.shed(excess);
            text = self.text();
        }
        self.failed.sort_by_key(|link| link.line);
        self.over_budget.sort_by_key(|link| link.line);
        Context {
            text,
            documents: self.documents.len(),
            failed: self.failed,
            over_budget: self.over_budget,
        }
    }

    fn shed(&mut self, mut tokens: usize) {
        while tokens > 0
            && let Some((entry, mut gone)) = self.documents.pop()
        {
            if self.documents.last().is_none_or(|(last, _)| last.section != entry.section) {
                gone = self.options.format.section(self.name_of(entry.section), &gone);
            }
            tokens = tokens.saturating_sub(count_tokens(&gone));
            self.over_budget.push(left_out(entry, None));
        }
    }

    fn name_of(&self, section: usize) -> Option<&'a str> {
        section.checked_sub(1).map(|nth| self.file.sections[nth].name.as_str())
    }

    fn text(&self) -> String {
        let mut sections = BTreeMap::<usize, String>::new();
        self.documents.iter().for_each(|(entry, document)| {
            sections.entry(entry.section).or_default().push_str(document)
        });
        self.options.format.whole(
            self.file,
            &Vec::from_iter(
                sections.into_iter().map(|(section, text)| (self.name_of(section), text)),
            ),
        )
    }
}
