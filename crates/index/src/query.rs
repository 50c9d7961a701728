//! Turns a question into an FTS5 query. Every term is quoted, so no text is taken for syntax.

use std::collections::BTreeSet;

use crate::terms::{Term, for_each_term, is_unspaced};

pub const MAX_PHRASINGS: usize = 16;
pub const MAX_QUESTION_BYTES: usize = 4096;

/// Words that frame a question, and say nothing of its subject. They are rare in manuals, so BM25 would rate them highly.
const STOP_WORDS: &str = "a about after again all also am an and another any anyone anything are as at \
    be because been before but by can cannot could d did didn do does doesn doing don each else even \
    ever for from get got had has have he her here him his how however i if in into is isn it its \
    itself just know let ll m may maybe me might much must my myself need of on or our please \
    possible quite rather re really s she should so some someone something sometimes still such t tell \
    than that the their them then there these they thing this those though to too us ve very want was \
    way we were what when where whether which while who why will with won would yet you your \
    为什 什么 哪些 哪里 如何 怎么 怎样 我想 是否 有什 能不 能否";

#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
pub enum QueryError {
    #[error(
        "the question has no word to search for; put it in words, since signs alone are not indexed"
    )]
    NoWords,
    #[error(
        "the limit is {MAX_PHRASINGS} phrasings of {MAX_QUESTION_BYTES} bytes each; ask in fewer words"
    )]
    TooLong,
}

/// One question, in one or more phrasings.
#[derive(Clone, Debug)]
pub struct Query {
    /// The distinct terms of each phrasing.
    pub(crate) phrasings: Vec<Vec<QueryTerm>>,
}

#[derive(Clone, Debug)]
pub(crate) struct QueryTerm {
    /// The term as FTS5 takes it.
    pub expression: String,
    /// Whether it is an ordinary word, for which a synonym will do. A keyword or a part of an identifier is not.
    pub is_prose: bool,
}

impl Query {
    pub fn new(phrasings: &[impl AsRef<str>]) -> Result<Self, QueryError> {
        let phrasings = Vec::from_iter(phrasings.iter().map(AsRef::as_ref));
        if phrasings.len() > MAX_PHRASINGS
            || phrasings.iter().any(|it| it.len() > MAX_QUESTION_BYTES)
        {
            return Err(QueryError::TooLong);
        }
        let phrasings =
            Vec::from_iter(phrasings.into_iter().map(terms_of).filter(|it| !it.is_empty()));
        if phrasings.is_empty() { Err(QueryError::NoWords) } else { Ok(Self { phrasings }) }
    }
}

fn terms_of(question: &str) -> Vec<QueryTerm> {
    let (mut kept, mut framing, mut previous) = (BTreeSet::new(), BTreeSet::new(), "");
    for_each_term(question, |term| match term {
        Term::Word(word) => {
            // The last character of a Chinese phrase is already in the pair before it.
            if !(is_one_character(word) && previous.ends_with(word)) {
                if is_stop_word(word) { &mut framing } else { &mut kept }.insert(quoted(word));
            }
            previous = word;
        }
        Term::Identifier(name) => drop(kept.insert(quoted(&name))),
    });
    let words =
        question.split_whitespace().map(|it| it.trim_end_matches(['.', ',', ';', '?', '!']));
    let prose = BTreeSet::from_iter(words.filter(|it| !is_keyword(it)).map(quoted));
    let terms = if kept.is_empty() { framing } else { kept }.into_iter();
    terms.map(|it| QueryTerm { is_prose: prose.contains(&it), expression: it }).collect()
}

/// A word in capitals is a keyword, as in `COPY TO`.
fn is_keyword(word: &str) -> bool {
    word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// A word of hiragana alone is a stop word too, since Japanese writes its grammar in them.
fn is_stop_word(word: &str) -> bool {
    word.chars().all(|c| matches!(c, 'ぁ'..='ゖ'))
        || !is_keyword(word)
            && STOP_WORDS.split_whitespace().any(|it| it.eq_ignore_ascii_case(word))
}

fn is_one_character(term: &str) -> bool {
    term.starts_with(is_unspaced) && term.chars().count() == 1
}

/// A lone Chinese character matches every pair that starts with it.
fn quoted(term: &str) -> String {
    format!("\"{}\"{}", term.to_ascii_lowercase(), if is_one_character(term) { "*" } else { "" })
}
