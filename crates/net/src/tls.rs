//! Makes TLS connections. Certificates are always verified.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use gatepost_evidence::{Cause, Failure};
use rustls::client::{Resumption, WebPkiServerVerifier};
use rustls::crypto::CryptoProvider;
use rustls::crypto::aws_lc_rs::{self, kx_group};
use rustls::pki_types::{CertificateDer, ServerName, pem::PemObject};
use rustls::{
    AlertDescription, CertificateError, CipherSuite, ClientConfig, PeerIncompatible, RootCertStore,
};
use tokio_rustls::{TlsConnector, client::TlsStream};
use url::{Host, Url};

use crate::SetupError;
use crate::issuers::{CompletingVerifier, Issuers, MissingIssuer};
use crate::stream::Stream;

pub(crate) struct Tls {
    given_roots: RootCertStore,
    /// `None` unless chains are to be completed.
    issuers: Option<Arc<Issuers>>,
    /// This is built at the first handshake, since reading the system's roots takes milliseconds.
    connector: OnceLock<TlsConnector>,
}

pub(crate) struct HandshakeError {
    pub failure: Failure,
    /// The URL of a certificate with which the handshake might succeed.
    pub missing_issuer: Option<Url>,
}

impl Tls {
    pub(crate) fn new(cacerts: &[PathBuf], completes_chains: bool) -> Result<Self, SetupError> {
        let mut given_roots = RootCertStore::empty();
        for path in cacerts {
            given_roots.add_parsable_certificates(certificates_in(path)?);
        }
        let issuers = completes_chains.then(Arc::default);
        Ok(Self { given_roots, issuers, connector: OnceLock::new() })
    }

    pub(crate) fn add_issuer(&self, url: Url, certificate: &[u8]) {
        if let Some(issuers) = &self.issuers {
            issuers.add(url, certificate);
        }
    }

    pub(crate) async fn handshake(
        &self,
        host: &Host,
        stream: Stream,
        offers_http2: bool,
    ) -> Result<TlsStream<Stream>, HandshakeError> {
        let name = match host {
            Host::Ipv4(address) => ServerName::from(*address),
            Host::Ipv6(address) => ServerName::from(*address),
            Host::Domain(name) => ServerName::try_from(name.clone()).map_err(|_| {
                let detail = format!("no certificate can be valid for the name {name}");
                HandshakeError {
                    failure: Failure::new(Cause::TlsHandshake, detail),
                    missing_issuer: None,
                }
            })?,
        };
        let connector = self.connector.get_or_init(|| self.build());
        let protocols = ["h2", "http/1.1"].into_iter().skip(usize::from(!offers_http2));
        let handshake =
            connector.with_alpn(protocols.map(Vec::from).collect()).connect(name, stream);
        handshake.await.map_err(|error| handshake_error(host, &error))
    }

    fn build(&self) -> TlsConnector {
        let mut roots = self.given_roots.clone();
        // The system's roots include a company's private ones. The bundled roots are for a
        // container that has none.
        if roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs).0 == 0 {
            roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
        }
        let provider = Arc::new(crypto_provider());
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone());
        let verifier = verifier.build().expect("there are roots");
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("the default provider supports the default versions");
        let mut config =
            match self.issuers.clone() {
                None => builder.with_webpki_verifier(verifier),
                Some(issuers) => builder.dangerous().with_custom_certificate_verifier(Arc::new(
                    CompletingVerifier { verifier, issuers },
                )),
            }
            .with_no_client_auth();
        // Connections are reused rather than reopened, so session tickets would only cost time.
        config.resumption = Resumption::disabled();
        Arc::new(config).into()
    }
}

/// Joins the system's roots and `cacerts`, for a client in which a given bundle replaces the system's.
pub fn roots_as_pem(cacerts: &[PathBuf]) -> Result<String, SetupError> {
    let mut certificates = rustls_native_certs::load_native_certs().certs;
    certificates.retain(is_root);
    for path in cacerts {
        certificates.extend(certificates_in(path)?);
    }
    let block = |certificate: &CertificateDer<'_>| {
        let lines = Vec::from_iter(certificate.chunks(48).map(|line| BASE64_STANDARD.encode(line)));
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
    };
    Ok(certificates.iter().map(block).collect())
}

fn is_root(certificate: &CertificateDer<'_>) -> bool {
    RootCertStore::empty().add(certificate.clone()).is_ok()
}

fn certificates_in(path: &Path) -> Result<Vec<CertificateDer<'static>>, SetupError> {
    const MAX_BUNDLE_BYTES: usize = 16 << 20;
    let bytes = gatepost_files::Input::named(path).read(MAX_BUNDLE_BYTES)?;
    let pem = gatepost_text::decode(&bytes, None).text;
    // A file that is not PEM may be one certificate in DER.
    let found = CertificateDer::pem_slice_iter(pem.as_bytes()).flatten().chain([bytes.into()]);
    let roots = Vec::from_iter(found.filter(is_root));
    if roots.is_empty() { Err(SetupError::NoCertificate(path.to_owned())) } else { Ok(roots) }
}

/// Orders rustls's algorithms as browsers do. With its own order, a server without post-quantum
/// keys picks P-384, which costs both ends several times what X25519 does.
pub fn crypto_provider() -> CryptoProvider {
    let mut provider = aws_lc_rs::default_provider();
    provider.kx_groups =
        vec![kx_group::X25519MLKEM768, kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1];
    provider.cipher_suites.sort_by_key(|it| it.suite() != CipherSuite::TLS13_AES_128_GCM_SHA256);
    provider
}

fn handshake_error(host: &Host, error: &io::Error) -> HandshakeError {
    const OLD_TLS: &str = "some browsers may still connect, but gatepost needs TLS 1.2 with ECDHE and GCM or ChaCha20, or TLS 1.3";
    let detail = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(problem)) => {
            return certificate_error(host, problem);
        }
        Some(rustls::Error::InvalidMessage(_)) => {
            format!("{host} does not speak TLS on this port; try http://")
        }
        Some(
            rustls::Error::AlertReceived(AlertDescription::ProtocolVersion)
            | rustls::Error::PeerIncompatible(
                PeerIncompatible::ServerDoesNotSupportTls12Or13
                | PeerIncompatible::ServerTlsVersionIsDisabledByOurConfig,
            ),
        ) => format!("{host} has only an old version of TLS, below 1.2; {OLD_TLS}"),
        Some(rustls::Error::AlertReceived(
            AlertDescription::HandshakeFailure | AlertDescription::InsufficientSecurity,
        )) => format!(
            "{host} refused the TLS handshake, as a server does that has only old TLS ciphers (CBC, or RSA key exchange) or no certificate for this name; {OLD_TLS}"
        ),
        None if matches!(
            error.kind(),
            io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset
        ) =>
        {
            format!(
                "{host} closed the connection during the TLS handshake, as a firewall or a server with only old TLS does; browsers may still connect"
            )
        }
        _ => format!("the TLS handshake with {host} failed: {error}"),
    };
    HandshakeError { failure: Failure::new(Cause::TlsHandshake, detail), missing_issuer: None }
}

fn certificate_error(host: &Host, problem: &CertificateError) -> HandshakeError {
    const NO_ISSUER: &str = "has no trusted issuer; the server must send its intermediate certificates, or you must add its private root certificate";
    let missing_issuer = match problem {
        CertificateError::Other(it) => it.0.downcast_ref().map(|MissingIssuer(url)| url.clone()),
        _ => None,
    };
    let lacks_issuer = *problem == CertificateError::UnknownIssuer || missing_issuer.is_some();
    let what = match problem {
        _ if lacks_issuer => NO_ISSUER,
        CertificateError::NotValidForNameContext { .. } => "is for another name",
        CertificateError::ExpiredContext { .. } => "has expired",
        _ => &format!("is not valid: {problem}"),
    };
    let cause = if lacks_issuer { Cause::TlsUnknownIssuer } else { Cause::TlsCertificate };
    let detail = format!("the certificate of {host} {what}");
    let flag = lacks_issuer.then(|| "--cacert".into());
    HandshakeError { failure: Failure { cause, detail, flag }, missing_issuer }
}
