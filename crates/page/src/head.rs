//! Reads a page's metadata: its title, `meta` and `link` elements, and JSON-LD.

use gatepost_text::MAX_BASE_URL_BYTES;
use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use crate::tree::{collapsed, parent_tag};

#[derive(Clone, Debug)]
pub struct Head {
    pub title: String,
    pub language: Option<String>,
    /// The URL against which its links are resolved.
    pub base: Url,
    /// Each `name`, `property` or `http-equiv` in lower case, with its content.
    pub metas: Vec<(String, String)>,
    pub links: Vec<HeadLink>,
    /// The JSON-LD objects. A script that holds an array gives each of its objects.
    pub json_ld: Vec<Value>,
    pub(crate) has_scripts: bool,
    /// Whether it loads MathJax or KaTeX, which typeset the TeX in its text.
    pub(crate) typesets_math: bool,
}

#[derive(Clone, Debug)]
pub struct HeadLink {
    /// The relation, in lower case.
    pub rel: String,
    pub href: String,
    pub media_type: Option<String>,
    pub language: Option<String>,
}

impl Head {
    pub(crate) fn of(html: &Html, url: &Url) -> Self {
        let root = html.root_element();
        let (mut title, mut base) = (None, None);
        let (mut metas, mut links, mut json_ld) = (Vec::new(), Vec::new(), Vec::new());
        let (mut has_scripts, mut typesets_math) = (false, false);
        let is_json_ld = |media_type: &str| media_type.eq_ignore_ascii_case("application/ld+json");
        for element in root.descendent_elements() {
            let attribute = |name| element.attr(name).map(|value| value.trim().to_owned());
            match element.value().name() {
                "title" if title.is_none() && !is_in_svg(element) => {
                    title = Some(collapsed(&String::from_iter(element.text())));
                }
                "base" if base.is_none() => base = attribute("href"),
                // Such a redirect is for browsers without scripts, and often leads to an error page.
                "meta"
                    if parent_tag(element) == "noscript"
                        && element.attr("http-equiv").is_some() => {}
                "meta" => metas.extend(match attribute("charset") {
                    Some(charset) => Some(("charset".to_owned(), charset)),
                    None => (["name", "property", "http-equiv"].into_iter().find_map(attribute))
                        .map(|name| name.to_lowercase())
                        .zip(attribute("content")),
                }),
                "link" if let Some((rel, href)) = attribute("rel").zip(attribute("href")) => {
                    let (media_type, language) = (attribute("type"), attribute("hreflang"));
                    links.push(HeadLink { rel: rel.to_lowercase(), href, media_type, language });
                }
                "script" if element.attr("type").is_some_and(is_json_ld) => {
                    json_ld.extend(objects(&String::from_iter(element.text())));
                }
                "script" => {
                    let source = element.attr("src").unwrap_or_default().to_lowercase();
                    has_scripts = true;
                    typesets_math |= source.contains("mathjax") || source.contains("katex");
                }
                _ => {}
            }
        }
        let base = base
            .filter(|base| base.len() < MAX_BASE_URL_BYTES)
            .and_then(|base| url.join(&base).ok());
        Self {
            title: title.unwrap_or_default(),
            language: root.attr("lang").map(collapsed).filter(|language| !language.is_empty()),
            base: base.unwrap_or_else(|| url.clone()),
            metas,
            links,
            json_ld,
            has_scripts,
            typesets_math,
        }
    }

    /// The URL in `<meta http-equiv="refresh" content="0; url=…">`.
    pub fn refresh_target(&self) -> Option<Url> {
        let mut url = self.base.join(refresh_reference(self.meta("refresh").next()?)?).ok()?;
        url.set_fragment(None);
        matches!(url.scheme(), "http" | "https").then_some(url)
    }

    /// The URL in `<link rel="canonical">`.
    pub fn canonical(&self) -> Option<Url> {
        let is_canonical =
            |link: &&HeadLink| link.rel.split_whitespace().any(|it| it == "canonical");
        let url = self.base.join(&self.links.iter().find(is_canonical)?.href).ok()?;
        matches!(url.scheme(), "http" | "https").then_some(url)
    }

    /// Its JSON-LD objects, with those that they hold as a graph or as their main entity.
    pub(crate) fn objects(&self) -> impl Iterator<Item = &Value> {
        let in_graphs = self.json_ld.iter().filter_map(|it| it["@graph"].as_array()).flatten();
        self.json_ld.iter().chain(in_graphs).flat_map(|it| [it, &it["mainEntity"]])
    }

    /// The contents of the `meta` elements with this name, which must be in lower case.
    pub fn meta<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.metas.iter().filter(move |(found, _)| found == name).map(|(_, content)| &**content)
    }
}

/// The URL as it is written in a refresh's content, such as `0; url='/a'`.
pub(crate) fn refresh_reference(content: &str) -> Option<&str> {
    let (_, target) = content.split_once([';', ','])?;
    let keyed = target.split_once('=').filter(|(key, _)| key.trim().eq_ignore_ascii_case("url"));
    Some(keyed.map_or(target, |(_, url)| url).trim().trim_matches(['"', '\'']))
}

/// Whether a JSON-LD object has one of these schema.org types.
pub(crate) fn has_type(object: &Value, wanted: &[&str]) -> bool {
    let stated = &object["@type"];
    let types = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice);
    types.iter().filter_map(|it| it.as_str()?.rsplit('/').next()).any(|it| wanted.contains(&it))
}

fn is_in_svg(element: ElementRef<'_>) -> bool {
    element.value().name.ns == html5ever::ns!(svg)
}

fn objects(json: &str) -> impl Iterator<Item = Value> + use<> {
    let values = match serde_json::from_str(json).unwrap_or_default() {
        Value::Array(values) => values,
        value => vec![value],
    };
    values.into_iter().filter(Value::is_object)
}
