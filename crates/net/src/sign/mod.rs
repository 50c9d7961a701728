//! Signs requests for Web Bot Auth (RFC 9421), and writes the directory from which sites learn the key.

mod key;
#[cfg(test)]
mod tests;
mod verify;

use std::time::{Duration, SystemTime};

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use serde_json::json;
use url::{Position, Url};

pub use self::key::{KeyError, SigningKey};
pub use self::verify::{KeySet, SignatureClaim, SignedRequest};
use crate::InvalidSetting;

pub const DIRECTORY_PATH: &str = "/.well-known/http-message-signatures-directory";
const DIRECTORY_TYPE: &str = "application/http-message-signatures-directory+json";
/// A signature covers the host alone, so until it expires it could be replayed on any path.
const LIFETIME: Duration = Duration::from_secs(300);

/// Header names in lower case, with their values.
type HeaderList = Vec<(&'static str, String)>;

/// The syntax of the `Signature-Agent` header, which tells a site where to fetch our public keys.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, strum::EnumString, strum::VariantNames)]
#[non_exhaustive]
#[strum(serialize_all = "lowercase")]
pub enum SignatureForm {
    /// `sig1="URL"`, a dictionary keyed by the signature's label, as in
    /// draft-ietf-webbotauth-httpsig-protocol-01. The URL is that of the key directory itself.
    #[default]
    Draft,
    /// `"URL"`, a plain string. The keys are at [`DIRECTORY_PATH`] on the URL's origin.
    Cloudflare,
}

#[derive(Clone, Debug)]
pub struct Signer {
    pub key: SigningKey,
    /// The key directory's URL, sent as `Signature-Agent`. [`parse_signature_agent`] checks it.
    pub agent: String,
    pub form: SignatureForm,
}

/// Checks the URL but does not normalise it, since a verifier may compare it as text.
pub fn parse_signature_agent(text: &str) -> Result<String, InvalidSetting> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"\\".contains(&byte));
    let is_https = text.starts_with("https://") && Url::parse(text).is_ok();
    let invalid = InvalidSetting("the https:// URL at which your keys are published");
    (is_plain && is_https).then(|| text.to_owned()).ok_or(invalid)
}

impl Signer {
    pub(crate) fn headers_for(&self, url: &Url) -> HeaderList {
        let (created, nonce) = (seconds(SystemTime::now()), BASE64.encode(random_bytes::<64>()));
        let authority = &url[Position::BeforeHost..Position::AfterPort];
        self.headers("sig1", authority, [created, created + LIFETIME.as_secs()], &nonce)
    }

    fn headers(
        &self,
        label: &str,
        authority: &str,
        [created, expires]: [u64; 2],
        nonce: &str,
    ) -> HeaderList {
        let (quoted_url, id) = (format!(r#""{}""#, self.agent), self.key.id());
        let (component, header) = match self.form {
            SignatureForm::Draft => {
                (format!(r#""signature-agent";key="{label}""#), format!("{label}={quoted_url}"))
            }
            SignatureForm::Cloudflare => (r#""signature-agent""#.to_owned(), quoted_url.clone()),
        };
        let parameters = format!(
            r#"created={created};keyid="{id}";alg="ed25519";expires={expires};nonce="{nonce}";tag="web-bot-auth""#
        );
        let covered = [(r#""@authority""#, authority), (&component, &quoted_url)];
        let (input, signature) = sign(&self.key, label, &covered, &parameters);
        vec![("signature-agent", header), ("signature-input", input), ("signature", signature)]
    }
}

/// The public keys, as a JWK set.
pub fn directory(keys: &[SigningKey]) -> String {
    json!({ "keys": Vec::from_iter(keys.iter().map(SigningKey::public_jwk)) }).to_string()
}

/// Returns the response headers for serving exactly `body` as the key directory at `authority`.
/// Each key adds a signature, which proves that the host holds that private key.
pub fn directory_headers(
    keys: &[SigningKey],
    body: &str,
    authority: &str,
    created_and_expires: [SystemTime; 2],
) -> HeaderList {
    let content_digest = format!("sha-256=:{}:", BASE64.encode(digest(&SHA256, body.as_bytes())));
    let covered = [(r#""@authority";req"#, authority), (r#""content-digest""#, &content_digest)];
    let [created, expires] = created_and_expires.map(seconds);
    let by_key = |(nth, key): (usize, &SigningKey)| {
        // RFC 9421 lets the signer choose any labels, as long as they are distinct.
        let label = if nth == 0 { "binding".to_owned() } else { format!("binding{nth}") };
        let parameters = format!(
            r#"created={created};expires={expires};keyid="{}";tag="http-message-signatures-directory""#,
            key.id()
        );
        sign(key, &label, &covered, &parameters)
    };
    let (inputs, signatures): (Vec<String>, Vec<String>) =
        keys.iter().enumerate().map(by_key).unzip();
    vec![
        ("content-type", DIRECTORY_TYPE.to_owned()),
        ("content-digest", content_digest),
        ("signature-input", inputs.join(", ")),
        ("signature", signatures.join(", ")),
    ]
}

/// Signs the `covered` components, and returns the `Signature-Input` and `Signature` members.
fn sign(key: &SigningKey, label: &str, covered: &[(&str, &str)], params: &str) -> (String, String) {
    let names = Vec::from_iter(covered.iter().map(|(name, _)| *name)).join(" ");
    let input = format!("({names});{params}");
    let lines = covered.iter().map(|(name, value)| format!("{name}: {value}\n"));
    let base = String::from_iter(lines.chain([format!(r#""@signature-params": {input}"#)]));
    (format!("{label}={input}"), format!("{label}=:{}:", BASE64.encode(key.sign(&base))))
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
}

fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).expect("AWS-LC has randomness, or aborts");
    bytes
}
