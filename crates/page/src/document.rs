//! A parsed page, and the forms that it can be given in.

use scraper::Html;
use url::Url;

use crate::tree::{self, Unseen};
use crate::{Anchor, Head, PageError, Som, extract, markdown, outline, parse, som};

/// How much of a page is wanted.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub enum Coverage {
    #[default]
    MainContent,
    /// With its navigation, sidebars and footer.
    FullPage,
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
        let mut body = tree::body(&self.html, Unseen::Dropped);
        if body.size.text == 0 {
            body = tree::body(&self.html, Unseen::NoscriptKept);
        }
        let content = match coverage {
            Coverage::MainContent => extract::main_content(body, &self.head),
            Coverage::FullPage => body,
        };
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

    pub fn to_som(&self) -> Som {
        som::compile(
            &tree::body(&self.html, Unseen::Dropped),
            &self.head,
            &self.url,
            self.html_bytes,
        )
    }
}
