//! Whom a client believes to be its server. There is no way to believe everybody.

use std::sync::Arc;

use web_transport_quinn::quinn::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use web_transport_quinn::quinn::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use web_transport_quinn::quinn::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use web_transport_quinn::quinn::rustls::server::ParsedCertificate;
use web_transport_quinn::quinn::rustls::{
    CertificateError, DigitallySignedStruct, Error, SignatureScheme,
};

use super::quic;
use crate::netplay::webtransport::key::ServerKey;

/// Believes the holder of the key or, without one, whomever the system's authorities vouch for.
pub(super) fn for_key(key: Option<ServerKey>) -> Result<Arc<dyn ServerCertVerifier>, Error> {
    let provider = quic::cryptography();
    Ok(match key {
        Some(key) => {
            Arc::new(Pinned { key, algorithms: provider.signature_verification_algorithms })
        }
        None => Arc::new(rustls_platform_verifier::Verifier::new(provider)?),
    })
}

#[derive(Debug)]
struct Pinned {
    key: ServerKey,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let info = ParsedCertificate::try_from(certificate)?.subject_public_key_info();
        let has_key = ServerKey::from_info(&info) == Some(self.key);
        has_key.then(ServerCertVerified::assertion).ok_or(CertificateError::UnknownIssuer.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    /// Anybody can make a certificate with the key. This signature shows who has its private half.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
