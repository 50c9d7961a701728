//! A throwaway certificate authority.

use std::path::Path;
use std::sync::Arc;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, CustomExtension, DnType, IsCa, KeyPair,
};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tempfile::NamedTempFile;
use tokio_rustls::TlsAcceptor;

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    pem_file: NamedTempFile,
}

impl Authority {
    pub fn generate() -> Self {
        let issuer =
            CertifiedIssuer::self_signed(authority_named("testweb root"), new_key()).unwrap();
        let pem_file = NamedTempFile::new().unwrap();
        std::fs::write(&pem_file, issuer.pem()).unwrap();
        Self { issuer, pem_file }
    }

    /// The root, for `--cacert`.
    pub fn pem_file(&self) -> &Path {
        self.pem_file.path()
    }

    /// A certificate and its key in PEM, for a real server.
    pub fn issue_pem(&self, host: &str) -> (String, String) {
        let (certificate, key) = self.issue(host);
        (certificate.pem(), key.serialize_pem())
    }

    pub(crate) fn acceptor(&self, host: &str, protocol: &str) -> TlsAcceptor {
        self.server_config(host, protocol).into()
    }

    pub(crate) fn server_config(&self, host: &str, protocol: &str) -> Arc<ServerConfig> {
        server_config(self.issue(host), protocol)
    }

    /// An issuer below the root, whose certificates say that its own is at `url`.
    pub(crate) fn intermediate(&self, url: &str) -> Intermediate {
        let issuer = CertifiedIssuer::signed_by(
            authority_named("testweb intermediate"),
            new_key(),
            &self.issuer,
        )
        .unwrap();
        Intermediate { issuer, url: url.to_owned() }
    }

    fn issue(&self, host: &str) -> Issued {
        sign(CertificateParams::new([host.to_owned()]).unwrap(), &self.issuer)
    }
}

pub(crate) struct Intermediate {
    issuer: CertifiedIssuer<'static, KeyPair>,
    url: String,
}

impl Intermediate {
    pub(crate) fn der(&self) -> Vec<u8> {
        self.issuer.der().to_vec()
    }

    pub(crate) fn server_config_without_chain(&self, host: &str) -> Arc<ServerConfig> {
        const AUTHORITY_INFO_ACCESS: &[u64] = &[1, 3, 6, 1, 5, 5, 7, 1, 1];
        const CA_ISSUERS: &[u8] = &[0x2B, 6, 1, 5, 5, 7, 0x30, 2];
        let der = |tag: u8, content: &[u8]| [&[tag, content.len() as u8], content].concat();
        let access = der(
            0x30,
            &der(0x30, &[der(0x06, CA_ISSUERS), der(0x86, self.url.as_bytes())].concat()),
        );
        let mut params = CertificateParams::new([host.to_owned()]).unwrap();
        params
            .custom_extensions
            .push(CustomExtension::from_oid_content(AUTHORITY_INFO_ACCESS, access));
        server_config(sign(params, &self.issuer), "http/1.1")
    }
}

type Issued = (rcgen::Certificate, KeyPair);

/// P-256, as most sites have. The default, P-384, would swamp a benchmark with its cost.
fn new_key() -> KeyPair {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap()
}

fn authority_named(name: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    params
}

fn sign(params: CertificateParams, issuer: &CertifiedIssuer<'static, KeyPair>) -> Issued {
    let key = new_key();
    (params.signed_by(&key, issuer).unwrap(), key)
}

fn server_config((certificate, key): Issued, protocol: &str) -> Arc<ServerConfig> {
    let key = PrivatePkcs8KeyDer::from(key.serialize_der());
    let mut config = ServerConfig::builder_with_provider(Arc::new(
        rustls::crypto::aws_lc_rs::default_provider(),
    ))
    .with_safe_default_protocol_versions()
    .unwrap()
    .with_no_client_auth()
    .with_single_cert(vec![certificate.into()], key.into())
    .unwrap();
    config.alpn_protocols = protocol.split(' ').map(Vec::from).collect();
    Arc::new(config)
}
