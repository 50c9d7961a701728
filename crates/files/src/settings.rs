//! Reads the TOML files that users write.

use gatepost_text::decode;
use serde::{Deserialize, de::DeserializeOwned};

use crate::input::{Input, InputError};

const MAX_SETTINGS_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{input}, line {line}: {message}")]
    Invalid { input: Input, line: usize, message: String },
}

/// A file's `version` key. It may be left out, and is then 1.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "u32")]
pub struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        (version == 1)
            .then_some(Self)
            .ok_or_else(|| format!("this gatepost reads version 1, not {version}; upgrade it"))
    }
}

/// Reads a TOML file in any encoding. A mistake is reported at its line.
pub fn read_settings<T: DeserializeOwned>(input: &Input) -> Result<T, SettingsError> {
    let text = decode(&input.read(MAX_SETTINGS_BYTES)?, None).text;
    toml::from_str(&text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        let message = in_plain_words(error.message(), text.lines().nth(line - 1).unwrap_or(""));
        SettingsError::Invalid { input: input.clone(), line, message }
    })
}

fn in_plain_words(message: &str, line: &str) -> String {
    let mut message = message.trim().replace('\n', "; ");
    for number in ["u8", "u32", "u64", "usize"] {
        message = message
            .replace(&format!("expected {number}"), "expected a whole number, with no quotes");
    }
    if line.contains(['\u{A0}', '“', '”', '‘', '’']) {
        message += "; the line has a no-break space or curly quotes, so type it again";
    }
    message
}
