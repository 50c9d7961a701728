//! Says which keys of a JSON log hold which fields, where their names do not show it.

use std::str::FromStr;

use super::fields::LogField;

const NAMES: [(&str, LogField); 13] = [
    ("time", LogField::Timestamp),
    ("client", LogField::Client),
    ("host", LogField::Host),
    ("method", LogField::Method),
    ("url", LogField::Target),
    ("path", LogField::Path),
    ("query", LogField::Query),
    ("request", LogField::Request),
    ("status", LogField::Status),
    ("bytes", LogField::Bytes),
    ("referer", LogField::Referer),
    ("user-agent", LogField::Agent),
    ("content-type", LogField::ContentType),
];

/// `FIELD=KEY`. A key inside another is named with a dot.
#[derive(Clone, Debug)]
pub(super) struct JsonField {
    pub(super) field: LogField,
    pub(super) key: String,
}

impl FromStr for JsonField {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, key) = text.split_once('=').unwrap_or_default();
        let name = name.trim().to_lowercase().replace('_', "-").replace("referrer", "referer");
        let known =
            NAMES.iter().find(|(known, _)| *known == name).filter(|_| !key.trim().is_empty());
        known.map(|&(_, field)| Self { field, key: key.trim().to_owned() }).ok_or_else(|| {
            let names = NAMES.map(|(name, _)| name).join(", ");
            format!("expected FIELD=KEY, like user-agent=http.ua, where FIELD is one of {names}")
        })
    }
}
