//! Whether two URLs were given the same answer, as a catch-all gives to any name.

use url::Url;

use crate::html::Outline;
use crate::{Content, Exchange, Format};

/// Compares what a reader would see, apart from the request's own name echoed in it and from
/// words with digits, which times and request ids are.
pub fn is_same_answer(one: &Exchange, other: &Exchange) -> bool {
    let (Some(first), Some(second)) = (one.success(), other.success()) else { return false };
    let urls = [&one.request.url, &other.request.url];
    let echoes: Vec<String> = urls.into_iter().flat_map(words_of_path).collect();
    let (first, second) = (Content::of(first), Content::of(second));
    let visible = |content: &Content<'_>| match content.format {
        Format::Html => {
            let outline = Outline::of(&content.text, usize::MAX);
            format!("{} {}", outline.title.to_lowercase(), outline.text)
        }
        _ => content.text.to_lowercase(),
    };
    let is_telling = |word: &&str| {
        !word.contains(|c: char| c.is_ascii_digit()) && !echoes.iter().any(|echo| echo == word)
    };
    first.format == second.format
        && words(&visible(&first))
            .filter(is_telling)
            .eq(words(&visible(&second)).filter(is_telling))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn words_of_path(url: &Url) -> Vec<String> {
    words(url.path()).map(str::to_lowercase).collect()
}
