//! Turns text into the terms that are indexed and searched for. FTS5 then folds their case and
//! accents, and stems them.

/// The option that makes FTS5 take each of our terms as one token.
pub(crate) const TOKENIZER: &str =
    r#"tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co' tokenchars '_'""#;
/// A longer word is data, such as Base64, and nobody asks for it.
const MAX_WORD_BYTES: usize = 100;

#[derive(Debug, PartialEq)]
pub(crate) enum Term<'t> {
    /// A word, a part of an identifier, or two characters of a script that has no spaces.
    Word(&'t str),
    /// A whole identifier, with `_` between its parts. `Vec::len` gives `Vec_len`, and `--link` gives `_link`.
    Identifier(String),
}

/// Calls `found` with each term. An identifier follows its parts.
pub(crate) fn for_each_term<'t>(text: &'t str, mut found: impl FnMut(Term<'t>)) {
    let is_word_char = |c: char| c.is_alphanumeric() || c == '_';
    let (mut rest, mut previous) = (text, "");
    while let Some(start) = rest.find(is_word_char) {
        let (separator, from_start) = rest.split_at(start);
        let end = if from_start.starts_with(is_unspaced) {
            from_start.find(|c| !is_unspaced(c))
        } else {
            from_start.find(|c| !is_word_char(c) || is_unspaced(c))
        };
        let word;
        (word, rest) = from_start.split_at(end.unwrap_or(from_start.len()));
        if word.starts_with(is_unspaced) {
            bigrams(word).for_each(|pair| found(Term::Word(pair)));
            previous = "";
        } else if word.len() <= MAX_WORD_BYTES && word.contains(char::is_alphanumeric) {
            split_identifier(word, &mut found);
            if !previous.is_empty() && [".", "::", "-", "->"].contains(&separator) {
                found(Term::Identifier(format!("{previous}_{word}")));
            } else if is_option(separator, previous, word) {
                found(Term::Identifier(format!("_{word}")));
            } else if word.len() == 1
                && let Some(name) = spelled_suffix(rest)
            {
                found(Term::Identifier(format!("{word}_{name}")));
            }
            previous = word;
        } else {
            previous = "";
        }
    }
}

/// The text to give FTS5 for a column. Whole identifiers come last, so that words stay adjacent.
pub(crate) fn indexed_form(text: &str) -> String {
    let (mut words, mut identifiers) = (String::with_capacity(text.len()), String::new());
    for_each_term(text, |term| match term {
        Term::Word(word) => words.extend([word, " "]),
        Term::Identifier(name) => identifiers.extend([&name, " "]),
    });
    words + &identifiers
}

/// Splits at underscores and at changes of case: `HTTPServer_port` has three parts.
fn split_identifier<'t>(word: &'t str, found: &mut impl FnMut(Term<'t>)) {
    if word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) && !word.starts_with('_') {
        return found(Term::Word(word));
    }
    let mut is_compound = word.contains('_');
    for part in word.split('_').filter(|part| !part.is_empty()) {
        let (bytes, mut start) = (part.as_bytes(), 0);
        for at in (1..bytes.len()).filter(|&at| bytes[at].is_ascii_uppercase()) {
            // The `s` of `URLs` starts no word.
            let starts_word =
                bytes.get(at + 1..at + 3).is_some_and(|it| it.iter().all(u8::is_ascii_lowercase));
            if bytes[at - 1].is_ascii_lowercase() || starts_word && bytes[at - 1].is_ascii() {
                found(Term::Word(&part[start..at]));
                (start, is_compound) = (at, true);
            }
        }
        found(Term::Word(&part[start..]));
    }
    if is_compound {
        found(Term::Identifier(word.to_owned()));
    }
}

/// Tells the options `--link` and `-s` from the same words in prose.
fn is_option(separator: &str, previous: &str, word: &str) -> bool {
    let before = separator.strip_suffix("--").or(separator.strip_suffix('-'));
    let starts_here = |before: &str| {
        before.ends_with([' ', '\n', '`', '[', '"']) || before.is_empty() && previous.is_empty()
    };
    before.is_some_and(starts_here) && word.starts_with(|c: char| c.is_ascii_alphabetic())
}

/// Tells `C++` and `C#` from `C`.
fn spelled_suffix(rest: &str) -> Option<&'static str> {
    let names = [("++", "plus"), ("#", "sharp")];
    names.into_iter().find(|(suffix, _)| rest.starts_with(suffix)).map(|(_, name)| name)
}

/// Each character with the next, and the last one alone, so that every character starts a term.
fn bigrams(run: &str) -> impl Iterator<Item = &str> {
    run.char_indices().map(|(at, _)| {
        let rest = &run[at..];
        &rest[..rest.char_indices().nth(2).map_or(rest.len(), |(end, _)| end)]
    })
}

/// Whether `c` is a letter of Chinese, Japanese, Thai, Lao, Khmer or Burmese, which have no spaces
/// between words, or of Korean, which joins particles to its words.
pub(crate) fn is_unspaced(c: char) -> bool {
    !c.is_ascii()
        && matches!(c,
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17D3}' | '々'
        | '\u{3041}'..='\u{30FA}' | 'ー' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}'
        | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{323AF}')
}

#[test]
fn identifiers_are_indexed_whole_and_by_their_parts() {
    for (text, expected) in [
        ("Set hash_mem_multiplier.", "Set hash mem multiplier hash_mem_multiplier "),
        ("`Vec::len` and a.b. c", "Vec len and a b c Vec_len a_b "),
        ("HTTPServer getURLs __init__", "HTTP Server get URLs init HTTPServer getURLs __init__ "),
        ("C++ or C#, not C", "C or C not C C_plus C_sharp "),
        ("-s or `--no-link`, a--b -1", "s or no link a b 1 _s _no no_link "),
        ("用Vue写中文。日本語", "用 Vue 写中 中文 文 日本 本語 語 "),
        ("\"a\" OR ___ *", "a OR "),
    ] {
        assert_eq!(indexed_form(text), expected);
    }
}
