//! Detects that two URLs got the same response, as they do from a catch-all route.

use url::Url;

use crate::content::words;
use crate::html::Outline;
use crate::{BodyFormat, Content, Exchange};

/// Compares the visible text. It ignores the words of either path, which the page may echo, and
/// words with digits, such as times and request ids.
pub fn is_same_answer(one: &Exchange, other: &Exchange) -> bool {
    let (Some(first), Some(second)) = (one.success(), other.success()) else { return false };
    let urls = [&one.request.url, &other.request.url];
    let echoes: Vec<String> = urls.into_iter().flat_map(words_of_path).collect();
    let (first, second) = (Content::of(first), Content::of(second));
    let visible = |content: &Content<'_>| match content.format {
        BodyFormat::Html => {
            let outline = Outline::of(&content.text, usize::MAX);
            format!("{} {}", outline.title.to_lowercase(), outline.text)
        }
        _ => content.text.to_lowercase(),
    };
    let is_stable = |word: &&str| {
        !word.contains(|c: char| c.is_ascii_digit()) && !echoes.iter().any(|echo| echo == word)
    };
    if first.format != second.format {
        return false;
    }
    let (first, second) = (visible(&first), visible(&second));
    words(&first).filter(is_stable).eq(words(&second).filter(is_stable))
}

fn words_of_path(url: &Url) -> Vec<String> {
    words(url.path()).map(str::to_lowercase).collect()
}
