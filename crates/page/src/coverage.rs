//! The choice between a page's main content and the whole page.

/// How much of a page is wanted.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub enum Coverage {
    #[default]
    MainContent,
    /// Only the article within the main content, if the page marks one.
    ArticleBody,
    /// The whole page, with its navigation, sidebars and footer.
    FullPage,
}
