//! What a reader would see of an HTML page.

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
enum Within {
    Title,
    FirstH1,
    Hidden,
    Text,
}

enum Piece {
    Enter(Within),
    Leave(Within),
    Text(String),
}

impl Outline {
    /// Stops reading once it has `enough` bytes of text.
    pub(crate) fn of(html: &str, enough: usize) -> Self {
        let element = |name: &[u8]| match name {
            b"title" => Some(Within::Title),
            b"h1" => Some(Within::FirstH1),
            b"script" | b"style" | b"noscript" | b"template" | b"iframe" => Some(Within::Hidden),
            _ => None,
        };
        let mut emitter =
            CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| match event {
                CallbackEvent::OpenStartTag { name } => element(name).map(Piece::Enter),
                CallbackEvent::EndTag { name } => element(name).map(Piece::Leave),
                CallbackEvent::String { value } if !value.trim_ascii().is_empty() => {
                    Some(Piece::Text(String::from_utf8_lossy(value).into_owned()))
                }
                _ => None,
            });
        emitter.naively_switch_states(true);
        let (mut outline, mut within) = (Self::default(), Within::Text);
        for piece in Tokenizer::new_with_emitter(html, emitter).flatten() {
            match piece {
                Piece::Enter(Within::Title) if !outline.title.is_empty() => within = Within::Hidden,
                Piece::Enter(Within::FirstH1) if !outline.first_h1.is_empty() => {}
                Piece::Enter(element) => within = element,
                Piece::Leave(element) if element == within || within == Within::Hidden => {
                    within = Within::Text
                }
                Piece::Leave(_) => {}
                Piece::Text(text) => outline.add(&text, within),
            }
            if outline.text.len() >= enough {
                break;
            }
        }
        outline
    }

    fn add(&mut self, text: &str, within: Within) {
        match within {
            Within::Title => push_words(&mut self.title, text),
            Within::FirstH1 => push_words(&mut self.first_h1, text),
            Within::Hidden | Within::Text => {}
        }
        if matches!(within, Within::Text | Within::FirstH1) {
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
