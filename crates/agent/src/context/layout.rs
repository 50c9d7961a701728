//! Writes a context as XML in the shape of `llms_txt2ctx`, or as Markdown.

use gatepost_llms::{Link, LlmsTxt};
use url::Url;

use super::ContextFormat;

/// The element name for links that stand above the first section, or under a heading with no letter in it.
const UNNAMED: &str = "docs";

impl ContextFormat {
    /// `sections` has the name of each, and its documents as [`Self::document`] wrote them.
    pub(super) fn whole(self, file: &LlmsTxt, sections: &[(Option<&str>, String)]) -> String {
        let details = file.details.as_deref().unwrap_or_default();
        let sections = String::from_iter(sections.iter().map(|(name, it)| self.section(*name, it)));
        match self {
            Self::Xml => {
                let title = attribute("title", Some(file.title.as_deref().unwrap_or_default()));
                let summary = attribute("summary", file.summary.as_deref());
                format!("<project{title}{summary}>{}{sections}</project>\n", text(details))
            }
            Self::Markdown => {
                let head = [
                    file.title.as_ref().map(|it| format!("# {it}\n")),
                    file.summary.as_ref().map(|it| format!("> {it}\n")),
                    file.details.as_ref().map(|it| format!("{it}\n")),
                ];
                Vec::from_iter(head.into_iter().flatten()).join("\n") + &sections
            }
        }
    }

    pub(super) fn section(self, name: Option<&str>, documents: &str) -> String {
        match (self, name) {
            (Self::Xml, _) => format!("<{0}>{documents}</{0}>", tag(name.unwrap_or(UNNAMED))),
            (Self::Markdown, Some(name)) => format!("\n## {name}\n{documents}"),
            (Self::Markdown, None) => documents.to_owned(),
        }
    }

    pub(super) fn document(self, link: &Link, url: &Url, body: &str) -> String {
        let (title, body) = (&link.title, body.trim_end_matches(['\n', '\r']));
        match self {
            Self::Xml => {
                let description = attribute("desc", link.notes.as_deref());
                let [title, url] = [("title", &**title), ("url", url.as_str())]
                    .map(|(name, value)| attribute(name, Some(value)));
                format!("<doc{title}{description}{url}>{}</doc>", text(body))
            }
            Self::Markdown => {
                let notes =
                    link.notes.as_ref().map(|notes| format!("{notes}\n\n")).unwrap_or_default();
                format!("\n### {title}\n\nSource: <{url}>\n\n{notes}{body}\n")
            }
        }
    }
}

/// An element name for a section. It keeps only the letters that all XML parsers accept in a name.
fn tag(name: &str) -> String {
    let is_safe = |c: char| {
        c.is_ascii_alphanumeric()
            || c.is_alphabetic()
                && matches!(c, 'À'..='ı' | 'а'..='я' | 'ぁ'..='ゔ' | 'ァ'..='ヺ' | '一'..='龥' | '가'..='힣')
    };
    let name = name.to_lowercase();
    let name =
        Vec::from_iter(name.split(|c| !is_safe(c)).filter(|word| !word.is_empty())).join("-");
    match name.chars().next() {
        None => UNNAMED.to_owned(),
        Some('0'..='9') => format!("_{name}"),
        _ if ["doc", "project"].contains(&name.as_str()) => format!("{name}-section"),
        _ => name,
    }
}

fn attribute(name: &str, value: Option<&str>) -> String {
    let Some(value) = value.map(without_illegal_chars) else { return String::new() };
    let escaped = value.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
    format!(r#" {name}="{escaped}""#)
}

/// CDATA leaves code as a model expects it. A body that could pass for our own tags is escaped instead.
fn text(text: &str) -> String {
    let text = without_illegal_chars(text);
    if ["]]>", "</doc", "</project"].iter().any(|mark| text.contains(mark)) {
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    } else if text.contains(['<', '&']) {
        format!("<![CDATA[{text}]]>")
    } else {
        text
    }
}

/// Removes the characters that XML cannot hold, even escaped.
fn without_illegal_chars(text: &str) -> String {
    let is_control = |c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r');
    text.replace(|c| is_control(c) || matches!(c, '\u{FFFE}' | '\u{FFFF}'), "")
}
