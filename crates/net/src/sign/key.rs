//! Creates and reads Ed25519 signing keys.

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64_URL;
use gatepost_files::{Input, InputError};
use gatepost_text::decode;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};

const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(
        "{0} holds no private Ed25519 key as a JWK or as unencrypted PEM; `gatepost keys new` makes one"
    )]
    NoKey(Input),
    #[error("{} exists, and a key is never replaced; name another file", .0.display())]
    Exists(PathBuf),
    #[error("cannot write {} ({source}); check that its folder exists and may be written", path.display())]
    Write { path: PathBuf, source: io::Error },
}

#[derive(Clone)]
pub struct SigningKey(Arc<Ed25519KeyPair>);

impl SigningKey {
    /// Makes a key, and saves it as a JWK in a new file that only its owner may read.
    pub fn create(path: &Path) -> Result<Self, KeyError> {
        let failed = |source: io::Error| match source.kind() {
            io::ErrorKind::AlreadyExists => KeyError::Exists(path.to_owned()),
            _ => KeyError::Write { path: path.to_owned(), source },
        };
        let seed = super::random_bytes::<32>();
        let key = Self::from_seed(&seed).expect("any 32 bytes are a seed");
        let mut jwk = key.public_jwk();
        jwk["d"] = BASE64_URL.encode(seed).into();
        // A temporary file is private from the start.
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let mut temporary = tempfile::NamedTempFile::new_in(folder).map_err(failed)?;
        writeln!(temporary, "{jwk:#}")
            .and_then(|()| temporary.as_file().sync_all())
            .map_err(failed)?;
        temporary.persist_noclobber(path).map_err(|error| failed(error.error))?;
        Ok(key)
    }

    pub fn read(input: &Input) -> Result<Self, KeyError> {
        let text = decode(&input.read(MAX_FILE_BYTES)?, None).text;
        Self::parse(&text).ok_or_else(|| KeyError::NoKey(input.clone()))
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let Ok(json) = serde_json::from_str::<Value>(text) else {
            let der = PrivatePkcs8KeyDer::from_pem_slice(text.as_bytes()).ok()?;
            return Some(Self(Ed25519KeyPair::from_pkcs8(der.secret_pkcs8_der()).ok()?.into()));
        };
        let jwk = json.pointer("/keys/0").unwrap_or(&json);
        let seed = jwk["d"].as_str().filter(|_| jwk["crv"] == "Ed25519")?;
        Self::from_seed(&BASE64_URL.decode(seed.trim_end_matches('=')).ok()?)
    }

    fn from_seed(seed: &[u8]) -> Option<Self> {
        let pair = Ed25519KeyPair::from_seed_unchecked(seed).ok().filter(|_| seed.len() == 32)?;
        Some(Self(pair.into()))
    }

    pub fn id(&self) -> String {
        thumbprint(&self.public())
    }

    pub(super) fn public_jwk(&self) -> Value {
        json!({"kty": "OKP", "crv": "Ed25519", "kid": self.id(), "x": self.public(), "use": "sig"})
    }

    pub(super) fn sign(&self, message: &str) -> impl AsRef<[u8]> {
        self.0.sign(message.as_bytes())
    }

    fn public(&self) -> String {
        BASE64_URL.encode(self.0.public_key())
    }
}

/// Returns the RFC 7638 thumbprint of a public key that is given in Base64.
pub(super) fn thumbprint(public: &str) -> String {
    let jwk = format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{public}"}}"#);
    BASE64_URL.encode(digest(&SHA256, jwk.as_bytes()))
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SigningKey").field(&self.id()).finish()
    }
}
