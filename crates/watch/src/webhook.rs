//! Posts alerts to a webhook, as JSON that Slack accepts.

use std::time::Duration;

use gatepost_net::{Client, Settings, SetupError};
use gatepost_text::{printable, shorten};
use serde_json::json;
use url::Url;

use crate::alert::Alert;

const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// Slack splits a longer message.
const MAX_TEXT_CHARS: usize = 3500;

pub(crate) struct Webhook {
    url: Url,
    client: Client,
}

impl Webhook {
    /// The user chose this URL, so it may have a non-public address.
    pub(crate) fn at(url: &Url, network: &Settings) -> Result<Self, SetupError> {
        let client = Client::new(Settings { exempt: Some(url.origin()), ..network.clone() })?;
        Ok(Self { url: url.clone(), client })
    }

    /// Posts the alert, with retries. The error says why the last attempt failed.
    pub(crate) async fn deliver(&self, alert: &Alert) -> Result<(), String> {
        let mut attempt = 1;
        loop {
            let (why, retry_after) = match self.client.post_json(&self.url, payload(alert)).await {
                Ok(response) if (200..300).contains(&response.status) => return Ok(()),
                Ok(response) => (format!("it answers {}", response.status), response.retry_after),
                Err(failure) => (failure.to_string(), None),
            };
            let pause = retry_after.unwrap_or(FIRST_PAUSE * attempt);
            if attempt == ATTEMPTS || pause > MAX_PAUSE {
                return Err(why);
            }
            tokio::time::sleep(pause).await;
            attempt += 1;
        }
    }
}

/// Escapes Slack's markup, so that a site's text cannot mention a channel or make a link.
fn payload(alert: &Alert) -> String {
    let text = format!("{} {}: {}", alert.target, alert.transition, printable(&alert.message));
    let text = shorten(&text, MAX_TEXT_CHARS);
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    json!({ "text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false, "alert": alert }).to_string()
}
