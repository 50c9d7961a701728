//! The XML forms of a sitemap: `urlset`, `sitemapindex`, RSS and Atom.

use std::io::BufRead;
use std::mem::take;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::name::{NamespaceResolver, ResolveResult};
use quick_xml::{Reader, XmlVersion};

use super::entries::SitemapFormat::{Atom, Index, Rss, UrlSet};
use super::entries::{MAX_DEPTH, NotASitemap, Sitemap, SitemapCutoff, SitemapFormat};

pub(super) fn read(input: impl BufRead) -> Result<Sitemap, NotASitemap> {
    let mut reader = Reader::from_reader(input);
    let config = reader.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;
    config.expand_empty_elements = true;

    let (mut parser, mut buffer) = (Parser::default(), Vec::new());
    let cutoff = loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(event) if parser.sitemap.is_none() && starts_html_page(&event) => {
                return Err(NotASitemap::Html);
            }
            Ok(Event::Start(_)) if parser.open.len() == MAX_DEPTH => break SitemapCutoff::TooDeep,
            Ok(Event::Start(tag)) => parser.open_element(&tag),
            Ok(Event::End(tag)) => parser.close_element(tag.name().0),
            Ok(Event::Text(text)) => parser.text.push_str(&text),
            Ok(Event::CData(text)) => parser.text.push_str(&text),
            Ok(Event::GeneralRef(reference)) => push_reference(&mut parser.text, &reference),
            // The end of the input counts as a cutoff only if an element is still open. See below.
            Ok(Event::Eof) => break SitemapCutoff::Truncated,
            Ok(_) => {}
            Err(error) => break SitemapCutoff::MalformedXml(error.to_string()),
        }
        if let Some(cutoff) = parser.sitemap.as_ref().and_then(|it| it.cutoff.clone()) {
            break cutoff;
        }
    };
    // Whatever follows the closing tag, such as a cache's comment, is no part of the sitemap.
    let is_unfinished = parser.is_inside(Role::Root)
        || parser.is_inside(Role::Entry)
        || (!parser.has_root && cutoff != SitemapCutoff::Truncated);
    parser.finish_pending_entry();
    let mut sitemap = parser.sitemap.ok_or(NotASitemap::UnknownFormat)?;
    sitemap.cutoff = sitemap.cutoff.or(is_unfinished.then_some(cutoff));
    Ok(sitemap)
}

/// What an element means to the sitemap.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Root,
    /// `url`, `sitemap`, RSS's `item` or Atom's `entry`.
    Entry,
    Location,
    LastModified,
    Other,
}

struct OpenElement {
    name: String,
    role: Role,
}

#[derive(Default)]
struct PendingEntry {
    location: Option<String>,
    last_modified: Option<String>,
    is_child_sitemap: bool,
}

#[derive(Default)]
struct Parser {
    /// `None` until an element shows the format.
    sitemap: Option<Sitemap>,
    namespaces: NamespaceResolver,
    has_root: bool,
    root_namespace: String,
    open: Vec<OpenElement>,
    entry: PendingEntry,
    /// The text since the last tag.
    text: String,
}

impl Parser {
    fn open_element(&mut self, tag: &BytesStart<'_>) {
        // The namespace scope depth is set here, because an end tag may close several elements or none.
        self.namespaces.set_level(self.open.len() as u16);
        // A faulty declaration leaves its prefix unknown, which `identify` can deal with.
        let _ = self.namespaces.push(tag);
        let role = self.identify(tag);
        match role {
            Role::Entry => {
                // Entries do not nest, so an open one has lost its end tag.
                if self.parent() == Some(Role::Entry) {
                    self.close_innermost();
                }
                self.finish_pending_entry();
                self.entry.is_child_sitemap = tag.local_name().as_ref() == "sitemap";
            }
            Role::Location => self.finish_pending_entry(),
            _ => {}
        }
        self.open.push(OpenElement { name: tag.name().0.to_owned(), role });
        self.text.clear();
    }

    /// Returns the element's role, and records the format of a root element or the URL of an Atom link.
    fn identify(&mut self, tag: &BytesStart<'_>) -> Role {
        let (namespace, name) = self.namespaces.resolve_element(tag.name());
        let namespace = match &namespace {
            ResolveResult::Bound(namespace) => namespace.0,
            ResolveResult::Unknown(prefix) => prefix,
            ResolveResult::Unbound => "",
        };
        if let Some(format) = format_of_root(name.as_ref()).filter(|_| !self.is_inside(Role::Root))
        {
            (self.has_root, self.root_namespace) = (true, namespace.to_owned());
            self.sitemap.get_or_insert_with(|| Sitemap::new(format));
            return Role::Root;
        }
        // Extensions reuse the protocol's names, as in `image:loc` and `atom:link`.
        let is_extension = !(namespace.is_empty()
            || namespace == self.root_namespace
            || namespace.contains("sitemaps.org/schemas/sitemap/"));
        let is_entry_field = self.parent() == Some(Role::Entry);
        let may_be_entry = is_entry_field || !self.is_inside(Role::Entry);
        match (self.sitemap.as_ref().map(|it| it.format), name.as_ref()) {
            _ if is_extension => Role::Other,
            // Some generators leave out the root element.
            (None, name @ ("url" | "sitemap")) if self.open.is_empty() => {
                self.sitemap = Some(Sitemap::new(if name == "url" { UrlSet } else { Index }));
                Role::Entry
            }
            (Some(UrlSet | Index), "url" | "sitemap") if may_be_entry => Role::Entry,
            (Some(Rss), "item") | (Some(Atom), "entry") if may_be_entry => Role::Entry,
            (Some(UrlSet | Index), "loc") if may_be_entry => Role::Location,
            (Some(Rss), "link") if is_entry_field => Role::Location,
            (Some(Atom), "link") if is_entry_field => {
                self.entry.location = self.entry.location.take().or_else(|| atom_page_link(tag));
                Role::Other
            }
            (_, "lastmod" | "pubDate" | "updated" | "modified") if is_entry_field => {
                Role::LastModified
            }
            _ => Role::Other,
        }
    }

    /// Closes the innermost element of that name, with any unclosed ones in it, such as `<br>`.
    fn close_element(&mut self, name: &str) {
        if let Some(depth) = self.open.iter().rposition(|element| element.name == name) {
            while self.open.len() > depth {
                self.close_innermost();
            }
        }
    }

    fn close_innermost(&mut self) {
        let text = take(&mut self.text);
        match self.open.pop().map(|element| element.role) {
            Some(Role::Location) => self.entry.location = Some(text),
            Some(Role::LastModified) => self.entry.last_modified = Some(text),
            Some(Role::Entry) => {
                // Some indexes have the URL straight inside `<sitemap>`, with no `<loc>`.
                self.entry.location.get_or_insert(text);
                self.finish_pending_entry();
            }
            _ => {}
        }
    }

    /// Adds the pending entry to the sitemap, if its location has been read.
    fn finish_pending_entry(&mut self) {
        if let (Some(sitemap), Some(location)) = (&mut self.sitemap, self.entry.location.take()) {
            let entry = take(&mut self.entry);
            let is_child_sitemap = entry.is_child_sitemap || sitemap.format == Index;
            sitemap.add(&location, entry.last_modified.as_deref(), is_child_sitemap);
        }
    }

    fn parent(&self) -> Option<Role> {
        self.open.last().map(|element| element.role)
    }

    fn is_inside(&self, role: Role) -> bool {
        self.open.iter().any(|element| element.role == role)
    }
}

fn format_of_root(name: &str) -> Option<SitemapFormat> {
    match name {
        "urlset" => Some(UrlSet),
        "sitemapindex" => Some(Index),
        "rss" => Some(Rss),
        "feed" => Some(Atom),
        _ => None,
    }
}

fn starts_html_page(event: &Event<'_>) -> bool {
    let name = match event {
        Event::Start(tag) => tag.name().0,
        Event::DocType(text) => text.split_whitespace().next().unwrap_or_default(),
        _ => return false,
    };
    ["html", "head", "body"].iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// The target of an Atom link that leads to the entry's own page, and not to an enclosure or such.
fn atom_page_link(link: &BytesStart<'_>) -> Option<String> {
    let attribute = |name: &str| {
        let mut attributes = link.attributes();
        let found = attributes.with_checks(false).flatten().find(|it| it.key.0 == name)?;
        // A value with a bare `&` cannot be unescaped, and is meant as it is written.
        Some(found.normalized_value(XmlVersion::Implicit1_0).unwrap_or(found.value).into_owned())
    };
    attribute("href").filter(|_| attribute("rel").is_none_or(|relation| relation == "alternate"))
}

/// Appends what `&name;` stands for. Entities that a DTD defines are never expanded: they become
/// U+FFFD, for which the entry is skipped and reported.
fn push_reference(text: &mut String, reference: &BytesRef<'_>) {
    if let Ok(Some(character)) = reference.resolve_char_ref() {
        text.push(character);
    } else if let Some(entity) = resolve_predefined_entity(reference) {
        text.push_str(entity);
    } else if reference.contains('=') {
        // This is a query with a bare `&` and a later semicolon, as in `?a=1&b=2;c`.
        text.extend(["&", &**reference, ";"]);
    } else {
        text.push(char::REPLACEMENT_CHARACTER);
    }
}
