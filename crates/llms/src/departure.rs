//! The ways in which real files depart from the llms.txt format.

use std::fmt;

use serde::Serialize;

/// One place where a file departs from the llms.txt format.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Departure {
    /// What is wrong there.
    pub kind: DepartureKind,
    /// The line, from 1.
    pub line: usize,
}

/// The kind of a [`Departure`]. It displays as a short sentence without a full stop.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DepartureKind {
    /// There is no H1, or it is empty.
    NoTitle,
    /// `#Title`, which Markdown takes for a paragraph.
    HeadingWithoutSpace,
    /// Something stands above the H1.
    TextBeforeTitle,
    /// A second H1.
    ExtraTitle,
    /// The whole file is inside a code fence.
    FencedFile,
    /// A list of links stands above the first H2.
    LinkOutsideSection,
    /// Two H2s have one name.
    RepeatedSection,
    /// Nothing stands below an H2.
    EmptySection,
    /// An H3 or deeper stands in a section.
    Subheading,
    /// A section holds text that is neither a list of links nor a paragraph that introduces one.
    ProseInSection,
    /// A list item in a section has no link.
    ItemWithoutLink,
    /// A link in a section stands on its own, without a list marker.
    LinkOutsideList,
    /// A list item has text before its link.
    TextBeforeLink,
    /// A list item gives a URL instead of `[name](url)`.
    BareUrl,
    /// A link's text is empty.
    EmptyLinkText,
    /// A link's notes are not introduced by a colon.
    NotesWithoutColon,
    /// Text that is meant as a link but is not one in Markdown, for example with a space in its URL
    /// or a deep indent.
    MalformedLink,
    /// Parsing stopped here, at the limit of 4 million line ends, brackets and other Markdown marks.
    TooMuchMarkup,
}

impl fmt::Display for DepartureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoTitle => "the file has no H1 title",
            Self::HeadingWithoutSpace => "this is no heading without a space after the `#`",
            Self::TextBeforeTitle => "text stands above the title",
            Self::ExtraTitle => "the file has more than one H1",
            Self::FencedFile => "the whole file is inside a code fence",
            Self::LinkOutsideSection => "a list of links stands outside any H2 section",
            Self::RepeatedSection => "a section's name is used twice",
            Self::EmptySection => "a section is empty",
            Self::Subheading => "a section has a subheading",
            Self::ProseInSection => "a section holds text that is not a link item",
            Self::ItemWithoutLink => "a list item has no link",
            Self::LinkOutsideList => "a link is not in a list item",
            Self::TextBeforeLink => "a list item has text before its link",
            Self::BareUrl => "a list item has a bare URL instead of a link",
            Self::EmptyLinkText => "a link has no name",
            Self::NotesWithoutColon => "a link's notes do not start with a colon",
            Self::MalformedLink => "Markdown does not read this as a link",
            Self::TooMuchMarkup => {
                "the rest is not read, since the limit is 4 million lines and marks"
            }
        })
    }
}
