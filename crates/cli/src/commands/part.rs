//! The flags that `fetch` and `convert` share: which part of a page to give, and in which format.

use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;

use gatepost_agent::json::PageJson;
use gatepost_agent::{FetchOptions, Form, Page, Selection};

use super::Answer;
use crate::error::Error;
use crate::flags::count;
use crate::output::Output;
use crate::render;

#[derive(clap::Args)]
pub(super) struct PartFlags {
    /// Format of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Keep the page's navigation, sidebars and footer
    #[arg(long)]
    full_page: bool,
    /// Print only the headings, each with its section's size in tokens; DEPTH limits their levels
    #[arg(long, value_name = "DEPTH")]
    outline: Option<Option<String>>,
    /// Print only one section, named by a heading's title, any id of the page, a function's name, or some of a heading's words
    #[arg(long, value_name = "HEADING")]
    section: Option<String>,
    /// Print only the passages that best answer this question, in 2,000 tokens by default; repeat it for other phrasings
    #[arg(long, value_name = "QUESTION", conflicts_with_all = ["outline", "section"], allow_hyphen_values = true)]
    query: Vec<String>,
    /// Cut the output between blocks, after at most this many tokens
    #[arg(long, value_name = "N", value_parser = count::<NonZeroUsize>(1_000_000_000), allow_negative_numbers = true)]
    max_tokens: Option<NonZeroUsize>,
    /// Skip this many characters, to continue after a cut
    #[arg(long, value_name = "N", default_value_t = 0)]
    start_index: usize,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(super) enum Format {
    /// Markdown
    #[default]
    #[value(alias = "markdown")]
    Text,
    /// The Markdown in a JSON object, with all that is known of the page
    Json,
    /// A JSON description of the page's parts, in the Semantic Object Model
    Som,
}

impl PartFlags {
    /// Returns the URL or file. In `--outline URL`, clap has taken the URL for the depth.
    pub(super) fn operand<T: From<String>>(
        &mut self,
        given: Option<T>,
        name: &str,
    ) -> Result<T, Error> {
        let mut taken_for_depth =
            || self.outline.as_mut()?.take_if(|it| it.parse::<usize>().is_err());
        given.or_else(|| taken_for_depth().map(T::from)).ok_or_else(|| {
            Error::Usage(format!("the following required arguments were not provided: <{name}>"))
        })
    }

    pub(super) fn options(&self) -> FetchOptions {
        let mut options = FetchOptions::default();
        options.full_page = self.full_page;
        options.form = if self.format == Format::Som { Form::Som } else { Form::Markdown };
        options
    }

    pub(super) fn selection(&self) -> Result<Selection, Error> {
        let depth = self.outline.as_ref().and_then(Option::as_deref).map(|depth| {
            let invalid = format!("invalid value {depth:?} for '--outline [<DEPTH>]'");
            let parsed = count::<NonZeroUsize>(6)(depth).map(usize::from);
            parsed.map_err(|problem| Error::Usage(format!("{invalid}: {problem}")))
        });
        let mut selection = Selection::default();
        (selection.outline, selection.outline_depth) = (self.outline.is_some(), depth.transpose()?);
        (selection.section, selection.start_index) = (self.section.clone(), self.start_index);
        selection.query = self.query.clone();
        selection.max_tokens = self.max_tokens.map(usize::from);
        if self.format == Format::Som {
            selection.check_for_som()?;
        }
        Ok(selection)
    }

    pub(super) fn write(
        &self,
        page: &Page,
        selection: &Selection,
        output: &mut Output,
    ) -> Result<Answer, Error> {
        let excerpt = page.excerpt(selection)?;
        let is_found = excerpt.note_on_query().is_none();
        match (self.format, &page.bytes) {
            (Format::Json, _) => output.json(&PageJson::new(page, excerpt))?,
            (_, Some(_)) if std::io::stdout().is_terminal() => {
                return Err(Error::usage(
                    "it is binary, and could garble the terminal; add `> FILE` to save it",
                ));
            }
            (_, Some(bytes)) => output.write_all(bytes)?,
            (Format::Text | Format::Som, None) => render::page::write(page, &excerpt, output)?,
        }
        Ok(is_found.into())
    }
}
