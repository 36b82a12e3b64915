//! `AWS_CA_BUNDLE`, or a profile's `ca_bundle`, which the SDK does not read itself.

use anyhow::{Context, ensure};
use aws_config::SdkConfig;
use aws_smithy_http_client::tls::{TlsContext, TrustStore};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

/// As with the AWS CLI, the bundle takes the place of the system's certificates.
pub fn bundle(config: &SdkConfig) -> anyhow::Result<Option<TlsContext>> {
    let path = super::setting(config, "EKS", "AWS_CA_BUNDLE", "ca_bundle").filter(|path| !path.is_empty());
    let load = |path: String| {
        read(&path).with_context(|| format!("cannot use the CA bundle {path} (AWS_CA_BUNDLE or ca_bundle)"))
    };
    path.map(load).transpose()
}

fn read(path: &str) -> anyhow::Result<TlsContext> {
    let pem = std::fs::read(path)?;
    // The SDK's client panics on a certificate that it cannot use.
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_slice_iter(&pem) {
        roots.add(certificate?)?;
    }
    ensure!(!roots.is_empty(), "it holds no certificate in PEM form");
    Ok(TlsContext::builder().with_trust_store(TrustStore::empty().with_pem_certificate(pem)).build()?)
}
