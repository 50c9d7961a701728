//! Completes a certificate chain that lacks its intermediates, as browsers do. A fetched
//! certificate is not trusted in itself: the chain must still lead to a trusted root.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject};
use rustls::{CertificateError, DigitallySignedStruct, Error, OtherError, SignatureScheme};
use url::Url;
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::der::oid::db::rfc5280::ID_AD_CA_ISSUERS;
use x509_cert::ext::pkix::AuthorityInfoAccessSyntax;
use x509_cert::ext::pkix::name::GeneralName;

/// How many certificates of one chain are fetched.
pub(crate) const MAX_MISSING: usize = 3;
pub(crate) const MAX_CERTIFICATE_BYTES: usize = 16 << 10;
/// This is more than the number of intermediates in daily use on the web.
const MAX_KEPT: usize = 1024;

/// The URL at which a certificate says that its issuer's certificate is published.
#[derive(Debug, thiserror::Error)]
#[error("the issuer's certificate is at {0}")]
pub(crate) struct MissingIssuer(pub Url);

#[derive(Debug, Default)]
pub(crate) struct Issuers(Mutex<HashMap<Url, CertificateDer<'static>>>);

impl Issuers {
    pub(crate) fn add(&self, url: Url, der_or_pem: &[u8]) {
        let certificate = CertificateDer::from_pem_slice(der_or_pem)
            .unwrap_or_else(|_| der_or_pem.to_vec().into());
        let mut kept = self.lock();
        if kept.len() == MAX_KEPT {
            kept.clear();
        }
        kept.insert(url, certificate);
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Url, CertificateDer<'static>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Verifies a chain with the issuers fetched so far. If one is missing, the error is a [`MissingIssuer`].
#[derive(Debug)]
pub(crate) struct CompletingVerifier {
    pub verifier: Arc<WebPkiServerVerifier>,
    pub issuers: Arc<Issuers>,
}

impl ServerCertVerifier for CompletingVerifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        sent: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let mut outcome = self.verifier.verify_server_cert(leaf, sent, name, ocsp, now);
        let mut fetched: Vec<CertificateDer<'_>> = Vec::new();
        while matches!(outcome, Err(Error::InvalidCertificate(CertificateError::UnknownIssuer)))
            && fetched.len() < MAX_MISSING
            && let Some(url) = issuer_url(fetched.last().unwrap_or(leaf))
        {
            let Some(issuer) = self.issuers.lock().get(&url).cloned() else {
                let missing = OtherError(Arc::new(MissingIssuer(url)));
                return Err(CertificateError::Other(missing).into());
            };
            fetched.push(issuer);
            outcome =
                self.verifier.verify_server_cert(leaf, &[sent, &fetched].concat(), name, ocsp, now);
        }
        outcome
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verifier.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.verifier.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.verifier.supported_verify_schemes()
    }
}

fn issuer_url(certificate: &CertificateDer<'_>) -> Option<Url> {
    let certificate = Certificate::from_der(certificate).ok()?;
    let (_, access) =
        certificate.tbs_certificate().get_extension::<AuthorityInfoAccessSyntax>().ok()??;
    let entries = access.0.iter().filter(|entry| entry.access_method == ID_AD_CA_ISSUERS);
    let mut urls = entries.filter_map(|entry| match &entry.access_location {
        GeneralName::UniformResourceIdentifier(url) => Url::parse(url.as_str()).ok(),
        _ => None,
    });
    urls.find(|url| url.scheme() == "http")
}
