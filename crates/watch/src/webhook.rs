//! Posts alerts to a webhook.

use std::time::Duration;

use gatepost_net::{Client, PostResponse, Settings, SetupError};
use gatepost_text::{printable, shorten};
use url::Url;

use crate::alert::Alert;
use crate::payload::WebhookFormat;

const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_PAUSE: Duration = Duration::from_secs(30);
const MAX_REPLY_CHARS: usize = 300;
/// A shorter part of the URL's path or query is no secret.
const MIN_SECRET_BYTES: usize = 6;

pub(crate) struct Webhook {
    url: Url,
    format: WebhookFormat,
    client: Client,
}

/// Each variant holds what the webhook answered, or why it did not.
pub(crate) enum DeliveryError {
    /// The webhook will never take this alert, but may take the next.
    Refused(String),
    /// The webhook is down, or its URL is wrong, so it would take no other alert either.
    Failed(String),
}

impl Webhook {
    /// The user chose this URL, so it may have a non-public address.
    pub(crate) fn at(
        url: &Url,
        format: Option<WebhookFormat>,
        network: &Settings,
    ) -> Result<Self, SetupError> {
        let client = Client::new(Settings { exempt: Some(url.origin()), ..network.clone() })?;
        Ok(Self { url: url.clone(), format: format.unwrap_or(WebhookFormat::of(url)), client })
    }

    /// Posts the alert, with retries.
    pub(crate) async fn deliver(&self, alert: &Alert) -> Result<(), DeliveryError> {
        let (payload, mut attempt) = (self.format.payload(alert, &self.url), 1);
        loop {
            let (why, retry_after) =
                match self.client.post_json(&self.url, payload.to_string()).await {
                    Ok(response) if (200..300).contains(&response.status) => return Ok(()),
                    // A firewall answers 403 or 406 to a text that looks like an attack.
                    Ok(response)
                        if matches!(response.status, 400 | 403 | 406 | 409 | 413 | 415 | 422) =>
                    {
                        return Err(DeliveryError::Refused(self.describe(&response)));
                    }
                    Ok(response) => (self.describe(&response), response.retry_after),
                    Err(failure) => (failure.to_string(), None),
                };
            let pause = retry_after.unwrap_or(FIRST_PAUSE * attempt);
            if attempt == ATTEMPTS || pause > MAX_PAUSE {
                return Err(DeliveryError::Failed(why));
            }
            tokio::time::sleep(pause).await;
            attempt += 1;
        }
    }

    /// An error page may repeat the URL, whose path and query are a secret.
    fn describe(&self, PostResponse { status, reply, .. }: &PostResponse) -> String {
        let parts = self.url[url::Position::BeforePath..].split(['/', '?', '&', '=']);
        let secrets = parts.filter(|part| part.len() >= MIN_SECRET_BYTES);
        let reply = secrets.fold(reply.clone(), |reply, secret| reply.replace(secret, "…"));
        match &*Vec::from_iter(reply.split_whitespace()).join(" ") {
            "" => format!("it answers {status}"),
            reply => {
                format!("it answers {status}: {}", printable(&shorten(reply, MAX_REPLY_CHARS)))
            }
        }
    }
}
