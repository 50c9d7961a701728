//! The keyword arguments of a search.

use std::num::NonZeroUsize;

use gatepost_agent::SearchOptions;
use pyo3::prelude::*;

use crate::options::Kwargs;

pub(crate) fn options(given: &Kwargs<'_>) -> PyResult<SearchOptions> {
    let mut options = SearchOptions::default();
    options.max_tokens =
        given.get::<NonZeroUsize>("max_tokens")?.map_or(options.max_tokens, usize::from);
    options.max_pages =
        given.get::<NonZeroUsize>("max_pages")?.map_or(options.max_pages, usize::from);
    options.purpose = given.purpose()?;
    Ok(options)
}
