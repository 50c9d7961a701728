//! A parsed page, and the forms that it can be given in.

use std::collections::HashSet;

use scraper::{Html, Selector};
use url::Url;

use crate::links::{self, PageLink};
use crate::menus::{self, Menu};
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

/// What a site's owner says is the content of its pages, and what is not.
#[derive(Clone, Debug, Default)]
pub struct Selectors {
    pub content: Option<CssSelector>,
    pub excluded: Vec<CssSelector>,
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
    /// Whether it opens with a notice that the page is not of the current version.
    pub has_version_banner: bool,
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
    /// Whether the body has been reduced to what the owner calls its content.
    is_content_selected: bool,
    pub head: Head,
}

impl Document {
    /// If `url` is `about:blank`, relative links stay as they are written.
    pub fn parse(text: &str, url: &Url) -> Result<Self, PageError> {
        let html = parse::parse(text)?;
        Ok(Self {
            head: Head::of(&html, url),
            html,
            url: url.clone(),
            html_bytes: text.len(),
            is_content_selected: false,
        })
    }

    pub fn to_markdown(&self, coverage: Coverage) -> String {
        self.convert(coverage).markdown
    }

    pub fn convert(&self, coverage: Coverage) -> Conversion {
        let (content, omitted) = self.content(coverage);
        let (markdown, anchors) = markdown::write(&content, &self.head.base, &self.url);
        let needs_script = shell::is_shell(&content, &self.html, &self.head);
        let has_version_banner = content.elements().next().is_some_and(select::is_version_banner);
        Conversion { markdown, anchors, omitted, needs_script, has_version_banner }
    }

    /// Its sidebars, tables of contents and other lists of links, hidden or not.
    pub fn menus(&self) -> Vec<Menu> {
        menus::of(&self.html, &self.head.base, &self.url)
    }

    pub fn links(&self) -> impl Iterator<Item = PageLink> + '_ {
        links::of(&self.html, &self.head)
    }

    pub fn to_som(&self, coverage: Coverage) -> Som {
        som::compile(&self.content(coverage).0, coverage, &self.head, &self.url, self.html_bytes)
    }

    /// Applies an owner's selectors. Returns false if the content selector matches nothing, in
    /// which case the content is found in the usual way.
    pub fn apply(&mut self, selectors: &Selectors) -> bool {
        let root = self.html.root_element();
        let excluded = selectors.excluded.iter().flat_map(|selector| root.select(&selector.0));
        for id in Vec::from_iter(excluded.map(|element| element.id())) {
            self.html.tree.get_mut(id).into_iter().for_each(|mut node| node.detach());
        }
        let Some(selector) = &selectors.content else { return true };
        let body = self.html.root_element().child_elements().find(|it| tag(**it) == "body");
        let Some(body) = body else { return false };
        let found = HashSet::<_>::from_iter(body.select(&selector.0).map(|it| it.id()));
        let outermost = body
            .select(&selector.0)
            .filter(|element| element.ancestors().all(|ancestor| !found.contains(&ancestor.id())));
        let (kept, body_id) = (Vec::from_iter(outermost.map(|it| it.id())), body.id());
        self.is_content_selected = !kept.is_empty() || selector.0.matches(&body);
        if let Some(mut body) = self.html.tree.get_mut(body_id).filter(|_| !kept.is_empty()) {
            while let Some(mut child) = body.first_child() {
                child.detach();
            }
            kept.into_iter().for_each(|id| _ = body.append_id(id));
        }
        self.is_content_selected
    }

    fn content(&self, coverage: Coverage) -> (Element<'_>, Option<Omitted>) {
        let mut body = normalise::body(&self.html, &self.head);
        if coverage == Coverage::FullPage || self.is_content_selected {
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
