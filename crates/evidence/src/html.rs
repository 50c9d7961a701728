//! Extracts the title, the first heading and the visible text of an HTML page.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(crate) struct Outline {
    pub title: String,
    pub first_h1: String,
    /// The visible text in lower case, with single spaces.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Region {
    Title,
    FirstH1,
    Hidden,
    Text,
}

enum HtmlEvent {
    Enter(Region),
    Leave(Region),
    Text(String),
}

impl Outline {
    /// Stops reading once it has `enough` bytes of text.
    pub(crate) fn of(html: &str, enough: usize) -> Self {
        let element = |name: &[u8]| match name {
            b"title" => Some(Region::Title),
            b"h1" => Some(Region::FirstH1),
            b"script" | b"style" | b"noscript" | b"template" | b"iframe" => Some(Region::Hidden),
            _ => None,
        };
        let mut emitter =
            CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| match event {
                CallbackEvent::OpenStartTag { name } => element(name).map(HtmlEvent::Enter),
                CallbackEvent::EndTag { name } => element(name).map(HtmlEvent::Leave),
                CallbackEvent::String { value } if !value.trim_ascii().is_empty() => {
                    Some(HtmlEvent::Text(String::from_utf8_lossy(value).into_owned()))
                }
                _ => None,
            });
        emitter.naively_switch_states(true);
        let (mut outline, mut region) = (Self::default(), Region::Text);
        for event in Tokenizer::new_with_emitter(html, emitter).flatten() {
            match event {
                HtmlEvent::Enter(Region::Title) if !outline.title.is_empty() => {
                    region = Region::Hidden
                }
                HtmlEvent::Enter(Region::FirstH1) if !outline.first_h1.is_empty() => {}
                HtmlEvent::Enter(element) => region = element,
                HtmlEvent::Leave(element) if element == region || region == Region::Hidden => {
                    region = Region::Text
                }
                HtmlEvent::Leave(_) => {}
                HtmlEvent::Text(text) => outline.add(&text, region),
            }
            if outline.text.len() >= enough {
                break;
            }
        }
        outline
    }

    fn add(&mut self, text: &str, region: Region) {
        match region {
            Region::Title => push_words(&mut self.title, text),
            Region::FirstH1 => push_words(&mut self.first_h1, text),
            Region::Hidden | Region::Text => {}
        }
        if matches!(region, Region::Text | Region::FirstH1) {
            push_words(&mut self.text, &text.to_lowercase());
        }
    }
}

fn push_words(to: &mut String, text: &str) {
    for word in text.split_whitespace() {
        to.extend((!to.is_empty()).then_some(' '));
        to.push_str(word);
    }
}
