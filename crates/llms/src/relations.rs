//! Reads the link relations by which a page announces its other forms, its llms.txt and its licence.

use gatepost_text::MAX_BASE_URL_BYTES;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use url::Url;

/// The related URLs that a page announces in `Link` headers and `<link>` elements.
///
/// ```
/// # use gatepost_llms::{Relations, Url};
/// let page = Url::parse("https://a.test/docs/page.html")?;
/// let mut relations = Relations::default();
/// relations.read_header(r#"<page.md>; rel="alternate"; type="text/markdown""#, &page);
/// relations.read_html(r#"<link rel="describedby" href="/llms.txt">"#, &page);
/// assert_eq!(relations.twins[0].path(), "/docs/page.md");
/// assert_eq!(relations.llms_txt[0].path(), "/llms.txt");
/// # Ok::<(), url::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct Relations {
    /// The page's Markdown copies: targets of `rel="alternate"` with `type="text/markdown"`.
    pub twins: Vec<Url>,
    /// Targets of `rel="describedby"` that are named like an llms.txt. The relation has other uses.
    pub llms_txt: Vec<Url>,
    /// Targets of `rel="alternate"` with `type="application/som+json"`.
    pub som: Vec<Url>,
    /// Targets of `rel="license"` with `type="application/rsl+xml"`.
    pub licenses: Vec<Url>,
}

/// A page has one twin and one llms.txt, or a few in several languages.
const MAX_PER_RELATION: usize = 16;

impl Relations {
    /// Adds the links of one `Link` header (RFC 8288) that came with `page`.
    pub fn read_header(&mut self, value: &str, page: &Url) {
        for link in split_outside_quotes(value, ',') {
            let mut parts = split_outside_quotes(link, ';');
            let target = parts.next().and_then(|it| it.strip_prefix('<')?.strip_suffix('>'));
            let Some(target) = target else { continue };
            let parameters: Vec<(&str, &str)> =
                parts.filter_map(|part| part.split_once('=')).collect();
            let parameter = |wanted: &str| {
                let found =
                    parameters.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted));
                found.map(|(_, value)| value.trim().trim_matches(['"', '\'']))
            };
            // With an anchor, the link is about some other resource.
            if parameter("anchor").is_none() {
                let [rel, media_type] = ["rel", "type"].map(|it| parameter(it).unwrap_or_default());
                self.add(page, target, rel, media_type);
            }
        }
    }

    /// Adds the `<link>` elements of the HTML of `page`.
    pub fn read_html(&mut self, html: &str, page: &Url) {
        let mut emitter = DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let mut base = None;
        for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
            let Token::StartTag(tag) = token else { continue };
            match tag.name.as_slice() {
                b"base" if base.is_none() => {
                    let url = page.join(attribute(&tag, "href")).ok();
                    base = url.filter(|url| url.as_str().len() <= MAX_BASE_URL_BYTES);
                }
                b"link" => {
                    let [href, rel, kind] = ["href", "rel", "type"].map(|it| attribute(&tag, it));
                    self.add(base.as_ref().unwrap_or(page), href, rel, kind);
                }
                _ => {}
            }
        }
    }

    /// Adds one link, for a caller that has parsed the page already.
    #[doc(hidden)]
    pub fn add(&mut self, base: &Url, target: &str, relations: &str, media_type: &str) {
        let has = |wanted: &str| {
            relations.split_ascii_whitespace().any(|relation| relation.eq_ignore_ascii_case(wanted))
        };
        let essence = media_type.split(';').next().unwrap_or_default().trim();
        let is = |wanted: &str| essence.eq_ignore_ascii_case(wanted) && !target.is_empty();
        let path = target.split(['?', '#']).next().unwrap_or_default();
        let name = path.rsplit('/').next().unwrap_or_default().trim();
        let list = if has("describedby") && name.starts_with("llms") && name.ends_with(".txt") {
            &mut self.llms_txt
        } else if has("alternate") && is("text/markdown") {
            &mut self.twins
        } else if has("alternate") && is("application/som+json") {
            &mut self.som
        } else if has("license") && is("application/rsl+xml") {
            &mut self.licenses
        } else {
            return;
        };
        if list.len() < MAX_PER_RELATION
            && let Ok(url) = base.join(target)
            && !list.contains(&url)
        {
            list.push(url);
        }
    }
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> &'a str {
    let value = tag.attributes.get(name.as_bytes());
    value.and_then(|value| str::from_utf8(value).ok()).unwrap_or_default()
}

/// Splits at `separator`, except within `<…>` or `"…"`, and trims the parts.
fn split_outside_quotes(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut closer, mut is_escaped) = (None, false);
    let is_separator = move |c: char| {
        match (closer, c) {
            _ if is_escaped => is_escaped = false,
            (Some('"'), '\\') => is_escaped = true,
            (Some(close), c) if c == close => closer = None,
            (None, '<') => closer = Some('>'),
            (None, '"') => closer = Some('"'),
            (None, c) => return c == separator,
            _ => {}
        }
        false
    };
    text.split(is_separator).map(str::trim)
}
