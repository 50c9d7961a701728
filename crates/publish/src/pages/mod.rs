//! Reduces one HTML page, from a folder or a live site, to what llms.txt and its twin need.

mod description;
mod skip;
mod titles;

use gatepost_evidence::Response;
use gatepost_llms::Relations;
use gatepost_page::{Conversion, Coverage, Document, Head, Menu, Omitted, decode_html};
use gatepost_site::language_tag;
use gatepost_site::{Folder, page_key, url_of_page};
use url::Url;

pub use self::skip::SkipReason;
pub(crate) use self::titles::assign_titles;
use crate::policy::{PathPattern, SitePolicy};

/// The names of the meta elements in which generators state a page's version.
const VERSION_METAS: [&str; 4] =
    ["docsearch:version", "docusaurus_version", "readthedocs-version-slug", "page-version"];

/// One page of a site, whether or not it is to be listed.
pub struct SitePage {
    pub(crate) url: Url,
    pub(crate) marks: EditionMarks,
    pub(crate) summary: Result<PageSummary, SkipReason>,
}

/// What a page says of its language and its version.
#[derive(Default)]
pub(crate) struct EditionMarks {
    /// A language tag in lower case, from `hreflang` or else `lang`.
    pub language: Option<String>,
    pub has_translations: bool,
    pub version: Option<String>,
    pub has_version_banner: bool,
    /// Where else it sends readers: its canonical URL, or the target of its redirect.
    pub refers_to: Option<Url>,
    /// The translation that `hreflang="x-default"` names.
    pub default_translation: Option<Url>,
}

#[derive(Default)]
pub(crate) struct PageSummary {
    /// The page's Markdown twin, which llms.txt then links to in place of the page.
    pub twin: Option<Url>,
    /// The twins that the page itself announces.
    pub announced_twins: Vec<Url>,
    /// The canonical URL that the page declares, if that is a spelling of its own URL.
    pub canonical: Option<Url>,
    /// The whole `title` element, until [`assign_titles`] has made it the page's own name.
    pub title: String,
    pub first_heading: Option<String>,
    /// From `og:site_name`, or else from the part of the `title` element that pages share.
    pub site_name: Option<String>,
    pub meta_description: Option<String>,
    pub first_sentence: Option<String>,
    pub is_mostly_links: bool,
    pub markdown: String,
    /// The content of the page's main element that the Markdown omits.
    pub omitted: Option<Omitted>,
    /// Whether the policy's content selector matches nothing on this page.
    pub misses_selector: bool,
}

impl SitePage {
    /// A page of which only the URL is known.
    pub fn unread(url: Url) -> Self {
        Self { url, marks: EditionMarks::default(), summary: Ok(PageSummary::default()) }
    }

    /// A URL that answers with an error, or with something other than its page.
    pub fn gone(url: Url) -> Self {
        Self { summary: Err(SkipReason::Error), ..Self::unread(url) }
    }

    pub fn read(response: &Response, policy: &SitePolicy) -> Self {
        Self::read_with_menus(response, policy).0
    }

    /// The menus are returned even for a skipped page, since it may be the table of contents.
    pub(crate) fn read_with_menus(response: &Response, policy: &SitePolicy) -> (Self, Vec<Menu>) {
        let (url, html) = (&response.url, decode_html(&response.body, response.headers.charset()));
        let Ok(mut document) = Document::parse(&html, url) else {
            return (
                Self { summary: Err(SkipReason::Unreadable), ..Self::unread(url.clone()) },
                Vec::new(),
            );
        };
        let menus = document.menus();
        let misses_selector = !document.apply(&policy.selectors());
        let (head, conversion) = (&document.head, document.convert(Coverage::MainContent));
        let marks = EditionMarks::of(head, url, &conversion);
        let summary = match skip::reason(response, head, &conversion) {
            Some(reason) => Err(reason),
            None => Ok(PageSummary { misses_selector, ..PageSummary::of(head, url, conversion) }),
        };
        (Self { url: url.clone(), marks, summary }, menus)
    }

    /// Follows symbolic links in the URL that it refers to, since `latest` is often one to a version.
    pub(crate) fn resolve_aliases(&mut self, folder: &Folder, base: &Url) {
        let own = self.marks.refers_to.as_mut().filter(|url| url.authority() == base.authority());
        if let Some(url) = own
            && let Some(found) = folder.resolve(url.path())
        {
            *url = url_of_page(base, &found.file.real_name);
        }
    }

    pub(crate) fn skip(&mut self, reason: SkipReason) {
        if self.summary.is_ok() {
            self.summary = Err(reason);
        }
    }

    pub(crate) fn is_excluded(&self, policy: &SitePolicy) -> bool {
        PathPattern::any_matches_page(&policy.llms.exclude, &self.url)
    }

    /// The segments of its decoded path below `base`, without `index.html` or `.html`.
    pub(crate) fn segments(&self, base: &Url) -> Vec<String> {
        segments_below(base, &self.url).unwrap_or_default()
    }
}

/// Gives `None` for a URL outside `base`.
pub(crate) fn segments_below(base: &Url, url: &Url) -> Option<Vec<String>> {
    let key = page_key(url);
    let path =
        key.strip_prefix(&page_key(base)).filter(|it| it.is_empty() || it.starts_with('/'))?;
    Some(path.split('/').filter(|name| !name.is_empty()).map(str::to_owned).collect())
}

impl EditionMarks {
    fn of(head: &Head, url: &Url, conversion: &Conversion) -> Self {
        let alternates = head.links.iter().filter(|link| link.rel == "alternate");
        let (defaults, translations): (Vec<_>, Vec<_>) = alternates
            .filter_map(|link| {
                Some((language_tag(link.language.as_ref()?), head.base.join(&link.href).ok()?))
            })
            .partition(|(tag, _)| tag == "x-default");
        let key = page_key(url);
        // Some themes point every `hreflang` at the home page, which then is in all the languages.
        let own = Vec::from_iter(translations.iter().filter(|(_, url)| page_key(url) == key));
        let by_hreflang = own.first().filter(|_| own.len() == 1).map(|(tag, _)| tag.clone());
        Self {
            language: by_hreflang.or(head.language.as_deref().map(language_tag)),
            has_translations: translations.len() > own.len(),
            version: VERSION_METAS
                .iter()
                .find_map(|name| head.meta(name).next())
                .map(str::to_owned),
            has_version_banner: conversion.has_version_banner,
            refers_to: head.refresh_target().or(head.canonical()).filter(|it| page_key(it) != key),
            default_translation: defaults.into_iter().next().map(|(_, url)| url),
        }
    }
}

impl PageSummary {
    fn of(head: &Head, url: &Url, conversion: Conversion) -> Self {
        let opening = description::Opening::of(&conversion.markdown);
        let meta = head.meta("description").find(|text| !text.is_empty());
        let mut relations = Relations::default();
        for link in head.links.iter().filter(|link| link.media_type.is_some()) {
            let media_type = link.media_type.as_deref().unwrap_or_default();
            let as_header = format!(r#"<{}>; rel="{}"; type="{media_type}""#, link.href, link.rel);
            relations.read_header(&as_header, &head.base);
        }
        Self {
            announced_twins: relations.twins,
            canonical: head.canonical().filter(|canonical| page_key(canonical) == page_key(url)),
            title: head.title.clone(),
            site_name: head.meta("og:site_name").next().map(str::to_owned),
            meta_description: meta.and_then(|text| opening.description_from(text)),
            first_sentence: opening.first_sentence(),
            is_mostly_links: opening.is_mostly_links,
            first_heading: opening.heading,
            markdown: conversion.markdown,
            omitted: conversion.omitted,
            ..Self::default()
        }
    }

    /// The distinct texts that could describe the page, the best first.
    pub(crate) fn descriptions(&self) -> impl Iterator<Item = &str> {
        let meta = self.meta_description.as_deref();
        meta.into_iter().chain(self.first_sentence.as_deref().filter(|&text| Some(text) != meta))
    }
}
