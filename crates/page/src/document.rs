//! A parsed page, and the forms that it can be given in.

use scraper::{Html, Selector};
use url::Url;

use crate::select::{self, Omitted};
use crate::tree::{Element, tag};
use crate::{Anchors, Coverage, Head, PageError, Som, markdown, normalise, parse, shell, som};

#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct CssSelector(Selector);

impl TryFrom<String> for CssSelector {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Selector::parse(&text).map(Self).map_err(|_| {
            format!(r#"{text:?} is no CSS selector; write one like ".price, #comments""#)
        })
    }
}

/// A page as Markdown, with its anchors and any caveats.
#[derive(Debug, Default)]
pub struct Conversion {
    /// It is empty if the page has no text.
    pub markdown: String,
    pub anchors: Anchors,
    /// What selection removed from the main element, if that includes a heading or much prose.
    pub omitted: Option<Omitted>,
    /// Whether the HTML is only a shell that a script would fill.
    pub needs_script: bool,
}

impl Conversion {
    pub fn notes(&self) -> Vec<String> {
        let emptiness = match (self.needs_script, self.markdown.is_empty()) {
            (true, _) => {
                Some("the page needs JavaScript to show its content, and scripts are not run")
            }
            (false, true) => Some("the page has no text"),
            (false, false) => None,
        };
        let omitted = self.omitted.iter().map(|omitted| {
            format!("left out as boilerplate: {omitted}; --full-page (full_page) keeps everything")
        });
        emptiness.map(str::to_owned).into_iter().chain(omitted).collect()
    }
}

pub struct Document {
    html: Html,
    url: Url,
    html_bytes: usize,
    pub head: Head,
}

impl Document {
    /// If `url` is `about:blank`, relative links stay as they are written.
    pub fn parse(text: &str, url: &Url) -> Result<Self, PageError> {
        let html = parse::parse(text)?;
        Ok(Self { head: Head::of(&html, url), html, url: url.clone(), html_bytes: text.len() })
    }

    pub fn to_markdown(&self, coverage: Coverage) -> String {
        self.convert(coverage).markdown
    }

    pub fn convert(&self, coverage: Coverage) -> Conversion {
        let (content, omitted) = self.content(coverage);
        let (markdown, anchors) = markdown::write(&content, &self.head.base, &self.url);
        let needs_script = shell::is_shell(&content, &self.html, &self.head);
        Conversion { markdown, anchors, omitted, needs_script }
    }

    /// The links in lists, hidden or not, each with its depth. They include any table of contents.
    pub fn listed_links(&self) -> Vec<(usize, Url)> {
        let links = self.html.root_element().descendent_elements().filter(|it| tag(**it) == "a");
        let listed = links.filter_map(|link| {
            let depth = link.ancestors().filter(|it| tag(*it) == "li").count();
            let href = link.attr("href").filter(|_| depth > 0)?;
            Some((depth, markdown::absolute(&self.head.base, href)?))
        });
        listed.collect()
    }

    pub fn to_som(&self, coverage: Coverage) -> Som {
        som::compile(&self.content(coverage).0, coverage, &self.head, &self.url, self.html_bytes)
    }

    pub fn exclude(&mut self, selectors: &[CssSelector]) {
        let found =
            selectors.iter().flat_map(|selector| self.html.root_element().select(&selector.0));
        for id in Vec::from_iter(found.map(|element| element.id())) {
            self.html.tree.get_mut(id).into_iter().for_each(|mut node| node.detach());
        }
    }

    fn content(&self, coverage: Coverage) -> (Element<'_>, Option<Omitted>) {
        let mut body = normalise::body(&self.html, &self.head);
        if coverage == Coverage::FullPage {
            return (body, None);
        }
        let had_text = body.stats.text > 0;
        let omitted = select::main_content(&mut body, &self.head);
        match coverage {
            // If selection dropped all the text, fall back to the full page.
            _ if had_text && body.stats.text == 0 => self.content(Coverage::FullPage),
            Coverage::ArticleBody => (select::article(body), omitted),
            _ => (body, omitted),
        }
    }
}
