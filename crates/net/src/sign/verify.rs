//! Verifies a request's signature. The caller supplies the clock and fetches the keys.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::SystemTime;

use aws_lc_rs::signature::{ED25519, UnparsedPublicKey};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64_URL;
use hyper::header::HeaderMap;
use serde_json::Value;
use sfv::{BareItem, Dictionary, FieldType, InnerList, Item, ListEntry, Parser};
use url::{Position, Url, form_urlencoded};

use super::key::thumbprint;
use super::{DIRECTORY_PATH, seconds};

/// How far a signer's clock may be ahead of ours.
const SKEW_SECONDS: i64 = 60;
const MAX_KEYS: usize = 32;
const MAX_SIGNATURES: usize = 4;
/// Each covered component may cost a parse of all the headers.
const MAX_COMPONENTS: usize = 32;

/// Why a signature is invalid.
type InvalidSignature = &'static str;

pub struct SignedRequest<'a> {
    pub method: &'a str,
    /// The URL as the client addressed it.
    pub url: &'a Url,
    /// The path and query exactly as sent, since `url` may have normalised them.
    pub target: &'a str,
    pub headers: &'a HeaderMap,
}

/// A well-formed, unexpired signature that has yet to be verified against its key.
#[derive(Debug)]
pub struct SignatureClaim {
    /// The key directory that the request names in `Signature-Agent`.
    pub keys_url: Url,
    pub key_id: String,
    base: String,
    signature: Vec<u8>,
}

/// Maps each thumbprint to an Ed25519 key and the Unix times at which it is valid.
#[derive(Debug, Default, PartialEq)]
pub struct KeySet(HashMap<String, (Vec<u8>, RangeInclusive<u64>)>);

impl SignedRequest<'_> {
    /// Returns one result for each signature that is tagged `web-bot-auth`.
    pub fn claims(&self, now: SystemTime) -> Vec<Result<SignatureClaim, InvalidSignature>> {
        let Some(inputs) = self.header("signature-input") else { return Vec::new() };
        let Ok(inputs) = Parser::new(&inputs).parse::<Dictionary>() else {
            return vec![Err("Signature-Input does not parse")];
        };
        let tagged = inputs.iter().filter_map(|(label, entry)| {
            let ListEntry::InnerList(input) = entry else { return None };
            let is_tagged = text(input.params.get("tag")) == Some("web-bot-auth");
            is_tagged.then(|| self.claim(label.as_str(), input, seconds(now) as i64))
        });
        tagged.take(MAX_SIGNATURES).collect()
    }

    fn claim(
        &self,
        label: &str,
        input: &InnerList,
        now: i64,
    ) -> Result<SignatureClaim, InvalidSignature> {
        let time = |name: &str| {
            let time = input.params.get(name).and_then(BareItem::as_integer);
            time.map(i64::from).ok_or("it lacks created or expires")
        };
        let covers =
            |name: &str| input.items.iter().find(|item| text(Some(&item.bare_item)) == Some(name));
        if time("expires")? < now {
            return Err("it has expired");
        } else if time("created")? > now + SKEW_SECONDS {
            return Err("it was made in the future");
        } else if input.items.len() > MAX_COMPONENTS {
            return Err("it covers more than 32 parts");
        }
        covers("@authority").or(covers("@target-uri")).ok_or("it does not cover the host")?;
        let agent = covers("signature-agent").ok_or("it does not cover Signature-Agent")?;
        let mut lines = Vec::new();
        for item in &input.items {
            let value = self.component(item).ok_or("it covers what the request lacks")?;
            let line = format!("{}: {value}\n", item.serialize());
            if lines.contains(&line) || !line.is_ascii() {
                return Err("it covers a part twice, or one that is not ASCII");
            }
            lines.push(line);
        }
        let parameters = vec![ListEntry::InnerList(input.clone())].serialize().unwrap_or_default();
        let signature = self.member("signature", label);
        let signature = signature.as_ref().and_then(|item| item.bare_item.as_byte_sequence());
        let no_url = "Signature-Agent is no https URL, or has parameters";
        Ok(SignatureClaim {
            keys_url: self.keys_url(agent).ok_or(no_url)?,
            key_id: text(input.params.get("keyid")).ok_or("it lacks keyid")?.to_owned(),
            base: format!(r#"{}"@signature-params": {parameters}"#, lines.concat()),
            signature: signature.ok_or("Signature lacks it")?.to_vec(),
        })
    }

    fn component(&self, item: &Item) -> Option<String> {
        let name = text(Some(&item.bare_item))?;
        let (path, query) = self.target.split_once('?').unwrap_or((self.target, ""));
        Some(match (name, text(item.params.get("key")), item.params.len()) {
            ("@authority", _, 0) => self.url.authority().to_owned(),
            ("@method", _, 0) => self.method.to_owned(),
            ("@scheme", _, 0) => self.url.scheme().to_owned(),
            ("@target-uri", _, 0) => {
                format!("{}{}", &self.url[..Position::BeforePath], self.target)
            }
            ("@path", _, 0) => path.to_owned(),
            ("@query", _, 0) => format!("?{query}"),
            ("@query-param", _, 1) => sole_parameter(query, text(item.params.get("name"))?)?,
            (_, Some(key), 1) => self.member(name, key)?.serialize(),
            (_, _, 0) => self.header(name)?,
            _ => return None,
        })
    }

    /// A bare origin stands for its well-known path, as it did in every draft but the last.
    fn keys_url(&self, agent: &Item) -> Option<Url> {
        let value = Parser::new(&self.component(agent)?).parse::<Item>().ok()?;
        let url = Url::parse(text(Some(&value.bare_item))?).ok()?;
        if !value.params.is_empty() || url.scheme() != "https" || !url.username().is_empty() {
            return None;
        }
        if url.path() == "/" {
            url.join(DIRECTORY_PATH)
        } else {
            url[..Position::AfterQuery].parse()
        }
        .ok()
    }

    fn member(&self, name: &str, key: &str) -> Option<Item> {
        match Parser::new(&self.header(name)?).parse::<Dictionary>().ok()?.swap_remove(key)? {
            ListEntry::Item(item) => Some(item),
            ListEntry::InnerList(_) => None,
        }
    }

    fn header(&self, name: &str) -> Option<String> {
        let lines = self.headers.get_all(name).iter().map(|line| line.to_str().map(str::trim));
        let lines: Vec<&str> = lines.collect::<Result<_, _>>().ok()?;
        (!lines.is_empty()).then(|| lines.join(", "))
    }
}

/// Returns a parameter's value if it occurs exactly once. Both `name` and the value are in RFC 9421's encoding.
fn sole_parameter(query: &str, name: &str) -> Option<String> {
    let encoded = |text: &str| {
        String::from_iter(form_urlencoded::byte_serialize(text.as_bytes())).replace('+', "%20")
    };
    let mut found =
        form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| encoded(key) == name);
    found.next().filter(|_| found.next().is_none()).map(|(_, value)| encoded(&value))
}

fn text(item: Option<&BareItem>) -> Option<&str> {
    Some(item?.as_string()?.as_str())
}

impl KeySet {
    /// Parses a JWK set, and ignores keys that are not Ed25519.
    pub fn parse(json: &[u8]) -> Option<Self> {
        let key = |jwk: &Value| {
            let public = jwk["x"].as_str().filter(|_| jwk["crv"] == "Ed25519")?;
            let valid = jwk["nbf"].as_u64().unwrap_or(0)..=jwk["exp"].as_u64().unwrap_or(u64::MAX);
            Some((thumbprint(public), (BASE64_URL.decode(public).ok()?, valid)))
        };
        let set: Value = serde_json::from_slice(json).ok()?;
        Some(Self(set["keys"].as_array()?.iter().filter_map(key).take(MAX_KEYS).collect()))
    }

    /// Returns `None` if the set has no such key that is valid now.
    pub fn verifies(&self, claim: &SignatureClaim, now: SystemTime) -> Option<bool> {
        let (key, _) =
            self.0.get(&claim.key_id).filter(|(_, valid)| valid.contains(&seconds(now)))?;
        let key = UnparsedPublicKey::new(&ED25519, key);
        Some(key.verify(claim.base.as_bytes(), &claim.signature).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn base(target: &str, agent: &str, covered: &str) -> Result<String, InvalidSignature> {
        let input = format!(
            r#"s=({covered} "@authority" "signature-agent";key="s");created=0;expires=1;keyid="k";tag="web-bot-auth""#
        );
        let headers =
            [("signature-input", &*input), ("signature-agent", agent), ("signature", "s=:AA==:")];
        let headers = HeaderMap::from_iter(
            headers.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())),
        );
        let url = format!("https://a.test{target}").parse().unwrap();
        let request = SignedRequest { method: "GET", url: &url, target, headers: &headers };
        let claim = request.claims(SystemTime::UNIX_EPOCH).remove(0)?;
        Ok(claim.base.lines().next().unwrap().split_once(": ").unwrap().1.to_owned())
    }

    #[test]
    fn the_target_is_covered_as_it_was_sent() {
        let (target, agent) = ("/a/../b?q=it's+so&r=1&r=2", r#"s="https://bot.test""#);
        for (covered, value) in [
            (r#""@path""#, Some("/a/../b")),
            (r#""@query""#, Some("?q=it's+so&r=1&r=2")),
            (r#""@target-uri""#, Some("https://a.test/a/../b?q=it's+so&r=1&r=2")),
            (r#""@query-param";name="q""#, Some("it%27s%20so")),
            (r#""@query-param";name="r""#, None),
        ] {
            assert_eq!(base(target, agent, covered).ok().as_deref(), value, "{covered}");
        }
    }

    #[test]
    fn an_agent_with_parameters_and_a_long_list_of_parts_are_refused() {
        assert!(
            base("/", r#"s="https://bot.test/k";type=cimd"#, "")
                .unwrap_err()
                .contains("parameters")
        );
        assert!(
            base("/", r#"s="https://bot.test""#, &r#" "@path""#.repeat(40))
                .unwrap_err()
                .contains("32")
        );
    }
}
