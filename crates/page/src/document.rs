//! A parsed page, and the forms that it can be given in.

use scraper::{Html, Selector};
use url::Url;

use crate::tree::{self, Element, Unseen};
use crate::{Anchor, Head, PageError, Som, extract, markdown, outline, parse, som};

/// How much of a page is wanted.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub enum Coverage {
    #[default]
    MainContent,
    /// Of that, the article alone, if it marks one.
    ArticleBody,
    /// With its navigation, sidebars and footer.
    FullPage,
}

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

pub struct Document {
    html: Html,
    url: Url,
    html_bytes: usize,
    pub head: Head,
}

impl Document {
    pub fn parse(text: &str, url: &Url) -> Result<Self, PageError> {
        let html = parse::parse(text)?;
        Ok(Self { head: Head::of(&html, url), html, url: url.clone(), html_bytes: text.len() })
    }

    /// Empty if the page has no text.
    pub fn to_markdown(&self, coverage: Coverage) -> String {
        self.to_markdown_with_anchors(coverage).0
    }

    pub fn to_markdown_with_anchors(&self, coverage: Coverage) -> (String, Vec<Anchor>) {
        let content = self.content(coverage);
        (markdown::write(&content, &self.head.base, &self.url), outline::anchors(&content))
    }

    /// The links in its lists, hidden or not, each with how many lists it is in: its table of contents, if it has one.
    pub fn listed_links(&self) -> Vec<(usize, Url)> {
        let links =
            self.html.root_element().descendent_elements().filter(|it| it.value().name() == "a");
        let listed = links.filter_map(|link| {
            let depth = link
                .ancestors()
                .filter(|it| it.value().as_element().is_some_and(|it| it.name() == "li"))
                .count();
            Some((
                depth,
                markdown::absolute(&self.head.base, link.attr("href").filter(|_| depth > 0)?)?,
            ))
        });
        listed.collect()
    }

    pub fn to_som(&self, coverage: Coverage) -> Som {
        som::compile(&self.content(coverage), coverage, &self.head, &self.url, self.html_bytes)
    }

    pub fn exclude(&mut self, selectors: &[CssSelector]) {
        let found =
            selectors.iter().flat_map(|selector| self.html.root_element().select(&selector.0));
        for id in Vec::from_iter(found.map(|element| element.id())) {
            self.html.tree.get_mut(id).into_iter().for_each(|mut node| node.detach());
        }
    }

    fn content(&self, coverage: Coverage) -> Element<'_> {
        let mut body = tree::body(&self.html, Unseen::Dropped);
        if body.size.text == 0 {
            body = tree::body(&self.html, Unseen::NoscriptKept);
        }
        match coverage {
            Coverage::FullPage => body,
            Coverage::MainContent => extract::main_content(body, &self.head),
            Coverage::ArticleBody => extract::article(extract::main_content(body, &self.head)),
        }
    }
}
