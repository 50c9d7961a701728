//! Joins an llms.txt and the pages that it lists into one text for a model, as `llms_txt2ctx` does.

mod builder;
mod layout;

use std::collections::HashSet;
use std::pin::pin;

use futures_util::{StreamExt, stream};
use gatepost_llms::{Link, LinkForm, LlmsTxt};
use gatepost_page::count_tokens;
use gatepost_polite::run_blocking;
use gatepost_robots::Use;
use gatepost_text::{count, grouped};
use url::Url;

use self::builder::ContextBuilder;
use crate::client::{Client, web_address};
use crate::error::Error;
use crate::fetch::SiteFileLookup;
use crate::options::FetchOptions;
use crate::page::Source;

const MAX_LINKS: usize = 10_000;
const MAX_LINKS_WITH_REPEATS: usize = 100_000;

/// How to build a context. Start from the default, and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContextOptions {
    /// The URL of the llms.txt, against which its relative links are resolved.
    pub base_url: Option<Url>,
    /// The format of the context, which is XML by default.
    pub format: ContextFormat,
    /// Whether to include the section `Optional`.
    pub optional: bool,
    /// The most tokens that the context may have. Whole pages are left out, those of `Optional` first.
    pub max_tokens: Option<usize>,
    /// What the pages are for, as in [`FetchOptions::purpose`].
    pub purpose: Option<Use>,
    /// How many pages are fetched at once: 8 by default, and at most 4 on one origin.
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
    /// Well-formed XML, with the elements of `llms_txt2ctx`.
    Xml,
    /// A heading for each section and each document.
    Markdown,
}

/// An llms.txt with its pages.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Context {
    /// The text to give to a model.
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
    /// The link's URL as llms.txt has it.
    pub url: String,
    /// The link's line in llms.txt.
    pub line: usize,
    /// Why the page could not be fetched, or `None` if there was no room for it.
    pub error: Option<Error>,
}

/// A link to include. Sections count from 1, and section 0 is what stands above the first heading.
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
        let mut builder = ContextBuilder::new(file, options)?;
        let fetches =
            Vec::from_iter(entries.iter().map(|entry| self.document(file, entry.link, options)));
        let mut documents = pin!(stream::iter(fetches).buffered(options.concurrency.max(1)));
        for &entry in &entries {
            match if builder.may_have_room_for(entry) { documents.next().await } else { None } {
                Some(Ok((document, tokens))) => builder.add(entry, document, tokens),
                Some(Err(error)) => builder.leave_out(entry, Some(error)),
                None => builder.leave_out(entry, None),
            }
        }
        Ok(builder.finish())
    }

    /// Fetches and formats one page. Its tokens are only counted if there is a limit on them.
    async fn document(
        &self,
        file: &LlmsTxt,
        link: &Link,
        options: &ContextOptions,
    ) -> Result<(String, usize), Error> {
        let url = web_address(target(file, link, options)?.as_str())?;
        let fetch_options = FetchOptions { purpose: options.purpose, ..FetchOptions::default() };
        let page = self.fetcher.page(url, fetch_options, SiteFileLookup::OnlyIfNeeded).await?;
        let problem = match page.source {
            Source::Binary => "it is not text",
            _ if page.is_soft_404 => "it says that there is no such page",
            _ if page.content.trim().is_empty() => "it has no text",
            _ if page.final_url.path() == "/" && page.url.path().ends_with(".md") => {
                "it redirects to the home page"
            }
            _ => {
                let document = options.format.document(link, &page.url, &page.content);
                let is_counted = options.max_tokens.is_some();
                let counted = move || {
                    let tokens = if is_counted { count_tokens(&document) } else { 0 };
                    (document, tokens)
                };
                return Ok(run_blocking(counted).await);
            }
        };
        Err(Error::unreadable(&page.url, problem))
    }
}

/// The links to fetch, in order of priority for the token budget. A link inside another's notes is
/// skipped.
fn entries<'f>(file: &'f LlmsTxt, options: &ContextOptions) -> Result<Vec<Entry<'f>>, Error> {
    let sections = file.sections.iter().map(|section| (&section.links, section.is_optional));
    let sections = [(&file.top_links, false)].into_iter().chain(sections);
    let mut entries = Vec::new();
    for (section, (links, is_optional)) in sections.enumerate() {
        let has_items = section == 0 || links.iter().any(|link| link.form == LinkForm::Item);
        let listed = links.iter().filter(|link| !has_items || link.form != LinkForm::Inline);
        entries.extend(listed.map(|link| Entry { link, section, is_optional }));
    }
    entries.retain(|entry| options.optional || !entry.is_optional);
    entries.sort_by_key(|entry| entry.is_optional);
    if entries.len() <= MAX_LINKS_WITH_REPEATS {
        let mut seen = HashSet::new();
        entries.retain(|entry| match target(file, entry.link, options) {
            Ok(url) => seen.insert(url[..url::Position::AfterQuery].to_owned()),
            Err(_) => seen.insert(entry.link.url.clone()),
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
    let written = &link.url;
    match location.map_or_else(|| written.parse(), |location| file.resolve(link, &location)) {
        Ok(url) => Ok(url),
        Err(url::ParseError::RelativeUrlWithoutBase) => Err(Error::Invalid(format!(
            "{written} is relative; give the base URL at which the file is published"
        ))),
        Err(error) => Err(Error::Invalid(format!("{written} is no URL: {error}"))),
    }
}
