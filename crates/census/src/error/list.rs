//! Why a list of domains, or a table of labels, cannot be read.

use std::io;

use gatepost_text::{Input, InputError};

#[derive(Debug, thiserror::Error)]
pub enum ListError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("cannot read {input}: {source}; if it was downloaded, fetch it again")]
    Damaged { input: Input, source: io::Error },
    #[error("{input} is {what}; save the list as CSV or plain text, which may be in zip or gzip")]
    WrongFormat { input: Input, what: &'static str },
    #[error("{input} holds {names}; unpack the one that is the list")]
    Archive { input: Input, names: String },
    #[error("{input} has no domain{place}; a list has one on each line, or in a column")]
    NoDomain { input: Input, place: String },
    #[error("{0} is longer than the limit of 500 million lines; split it")]
    TooLong(Input),
    #[error("{input}, line {line}: a quoted cell does not end; close its quotation mark")]
    OpenQuote { input: Input, line: usize },
    #[error(
        "{0} has no header that names its columns; begin it with a row like `domain,llms_state`, or `domain,GPTBot` for stances"
    )]
    NoHeader(Input),
    #[error(
        "{input} has no column that can be compared, only {found}; name them robots_state, llms_state, llms_kind, or after a crawler's token"
    )]
    NoLabels { input: Input, found: String },
}
