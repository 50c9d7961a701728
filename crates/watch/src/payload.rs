//! The JSON that each chat service takes. A site's text can mention nobody and make no link in any of them.

use gatepost_text::{printable, shorten};
use serde_json::{Value, json};
use url::Url;

use crate::alert::Alert;

/// Slack splits a longer message, and Google Chat refuses one of over 4,096.
const MAX_TEXT_CHARS: usize = 3500;
/// Discord counts UTF-16 units, and refuses more than 2,000.
const MAX_DISCORD_UNITS: usize = 1990;
const DISCORD_SUPPRESS_EMBEDS: u32 = 1 << 2;

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum WebhookFormat {
    /// Slack's form, with the whole alert beside it for other receivers.
    Slack,
    Discord,
    GoogleChat,
    Teams,
}

impl WebhookFormat {
    pub(crate) fn of(url: &Url) -> Self {
        let is_under = |domain: &str| is_under(url, domain);
        // A Discord URL that ends in /slack takes Slack's form.
        let wants_slack = url.path().trim_end_matches('/').ends_with("/slack");
        if (is_under("discord.com") || is_under("discordapp.com")) && !wants_slack {
            Self::Discord
        } else if is_under("chat.googleapis.com") {
            Self::GoogleChat
        } else if ["webhook.office.com", "api.powerplatform.com", "logic.azure.com"]
            .into_iter()
            .any(is_under)
        {
            Self::Teams
        } else {
            Self::Slack
        }
    }

    pub(crate) fn payload(self, alert: &Alert, url: &Url) -> Value {
        let text = format!("{} {}: {}", alert.target, alert.transition, printable(&alert.message));
        let text = shorten(&text, MAX_TEXT_CHARS);
        match self {
            Self::Slack => {
                let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                json!({ "text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false, "alert": alert })
            }
            Self::Discord => {
                json!({ "content": for_discord(&text), "allowed_mentions": { "parse": [] }, "flags": DISCORD_SUPPRESS_EMBEDS })
            }
            // Google Chat refuses any key that it does not know, and has no escape for `<users/all>`.
            Self::GoogleChat => json!({ "text": text.replace('<', "‹").replace('>', "›") }),
            Self::Teams => {
                // A Logic App may be the user's own program, which reads `text` and `alert`.
                let is_logic_app = is_under(url, "logic.azure.com");
                let mut message =
                    if is_logic_app { Self::Slack.payload(alert, url) } else { json!({}) };
                // Unlike a TextBlock, a TextRun is not read as Markdown.
                let body = json!([{ "type": "RichTextBlock", "inlines": [{ "type": "TextRun", "text": text }] }]);
                let card = json!({ "type": "AdaptiveCard", "version": "1.2", "body": body });
                message["type"] = "message".into();
                message["attachments"] = json!([{ "contentType": "application/vnd.microsoft.card.adaptive", "content": card }]);
                message
            }
        }
    }
}

fn is_under(url: &Url, domain: &str) -> bool {
    let rest = url.domain().and_then(|host| host.trim_end_matches('.').strip_suffix(domain));
    rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn for_discord(text: &str) -> String {
    let (mut escaped, mut units) = (String::new(), 0);
    for c in text.chars() {
        let is_markup = "\\*_~`|[]<>".contains(c);
        units += c.len_utf16() + usize::from(is_markup);
        if units > MAX_DISCORD_UNITS {
            return escaped + "…";
        }
        escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    escaped
}

#[test]
fn a_service_is_known_by_its_host() {
    for (url, expected) in [
        ("https://ptb.discord.com/api/webhooks/1/x", WebhookFormat::Discord),
        ("https://discord.com/api/webhooks/1/x/slack", WebhookFormat::Slack),
        ("https://notdiscord.com/", WebhookFormat::Slack),
        ("https://chat.googleapis.com/v1/spaces/a/messages", WebhookFormat::GoogleChat),
        ("https://a.b.environment.api.powerplatform.com/x", WebhookFormat::Teams),
        ("https://acme.webhook.office.com/x", WebhookFormat::Teams),
    ] {
        assert_eq!(WebhookFormat::of(&url.parse().unwrap()), expected, "{url}");
    }
}

#[test]
fn discords_limit_counts_escapes_and_utf16() {
    for text in ["*", "🍵", "a"] {
        assert!((1980..=2000).contains(&for_discord(&text.repeat(3000)).encode_utf16().count()));
    }
}
