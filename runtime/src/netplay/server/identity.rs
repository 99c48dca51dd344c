//! The server's private key, and the certificate that it presents.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair};
use web_transport_quinn::quinn::rustls::pki_types::pem::PemObject;
use web_transport_quinn::quinn::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use web_transport_quinn::quinn::rustls::server::{ClientHello, ResolvesServerCert};
use web_transport_quinn::quinn::rustls::sign::{CertifiedKey, SigningKey};

use super::ServerError;
use crate::netplay::webtransport::key::ServerKey;
use crate::netplay::webtransport::native::quic;

#[derive(Debug)]
pub(super) enum Identity {
    /// Clients know it by its key. It presents that key's certificate of the week, and so is never due
    /// for renewal.
    Pinned { public: ServerKey, private: Arc<dyn SigningKey> },
    /// Clients know it by an authority's certificate, which is read again when a file has changed.
    Certified { files: [PathBuf; 2], loaded: Mutex<Loaded> },
}

#[derive(Debug)]
pub(super) struct Loaded {
    /// The contents of the two files when they were last tried, whether that succeeded or not.
    tried: [Option<Vec<u8>>; 2],
    pair: Arc<CertifiedKey>,
}

fn fault(path: &Path, fault: impl Display) -> ServerError {
    ServerError::File { path: path.to_owned(), fault: fault.to_string() }
}

impl Identity {
    /// Makes the key if there is no certificate and its file does not exist.
    pub(super) fn new(key: Option<&Path>, certificate: Option<&Path>) -> Result<Self, ServerError> {
        let private = match (key, certificate) {
            (Some(key), Some(certificate)) => {
                let files = [certificate, key].map(Path::to_owned);
                let (tried, pair) = (contents(&files), read_pair(&files)?);
                return Ok(Self::Certified { files, loaded: Mutex::new(Loaded { tried, pair }) });
            }
            (None, Some(path)) => return Err(fault(path, "also name the file of its private key")),
            (Some(path), None) => {
                if !path.exists() {
                    write_key(path, &new_key()?).map_err(|error| {
                        fault(path, format!("cannot write a new key ({error}); name another file"))
                    })?;
                    tracing::info!(file = %path.display(), "made a new key");
                }
                read_key(path)?
            }
            (None, None) => {
                let der = PrivateKeyDer::Pkcs8(new_key()?.into());
                quic::cryptography().key_provider.load_private_key(der).map_err(io::Error::other)?
            }
        };
        let public = private.public_key().and_then(|info| ServerKey::from_info(&info));
        let public = public.ok_or_else(|| {
            let advice = "without a certificate, the key must be one of ECDSA P-256; give its \
                certificate, or name a file that does not exist to have a key made";
            fault(key.unwrap_or(Path::new("")), advice)
        })?;
        Ok(Self::Pinned { public, private })
    }

    /// The key that belongs in the server's address.
    pub(super) fn key(&self) -> Option<ServerKey> {
        match self {
            Self::Pinned { public, .. } => Some(*public),
            Self::Certified { .. } => None,
        }
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        match self {
            Self::Pinned { public, private } => {
                let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
                let chain = vec![public.certificate(now).into()];
                Some(Arc::new(CertifiedKey::new(chain, private.clone())))
            }
            Self::Certified { files, loaded } => {
                let mut loaded = loaded.lock().unwrap_or_else(PoisonError::into_inner);
                let present = contents(files);
                if present != loaded.tried {
                    loaded.tried = present;
                    // A renewal writes one file before the other, and for that moment they do not match.
                    match read_pair(files) {
                        Ok(pair) => {
                            tracing::info!("read the renewed certificate");
                            loaded.pair = pair;
                        }
                        Err(error) => tracing::warn!(%error, "keeping the previous certificate"),
                    }
                }
                Some(loaded.pair.clone())
            }
        }
    }
}

fn contents(files: &[PathBuf; 2]) -> [Option<Vec<u8>>; 2] {
    files.each_ref().map(|path| fs::read(path).ok())
}

/// A file of PEM, without the byte order mark that some editors put first.
fn read_pem(path: &Path) -> Result<String, ServerError> {
    let text = fs::read_to_string(path)
        .map_err(|error| fault(path, format!("cannot read it as PEM: {error}")))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn read_pair([certificate, key]: &[PathBuf; 2]) -> Result<Arc<CertifiedKey>, ServerError> {
    let chain: Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(read_pem(certificate)?.as_bytes()).collect();
    let chain = chain.ok().filter(|chain| !chain.is_empty()).ok_or_else(|| {
        fault(certificate, "it holds no certificate in PEM; name a file such as fullchain.pem")
    })?;
    let pair = CertifiedKey::new(chain, read_key(key)?);
    pair.keys_match().map_err(|error| {
        let key = key.display();
        fault(certificate, format!("its first certificate is not for the key in {key} ({error})"))
    })?;
    Ok(Arc::new(pair))
}

fn read_key(path: &Path) -> Result<Arc<dyn SigningKey>, ServerError> {
    let der = PrivateKeyDer::from_pem_slice(read_pem(path)?.as_bytes()).map_err(|_| {
        fault(path, "it holds no unencrypted private key in PEM; name a file such as privkey.pem")
    })?;
    let key = quic::cryptography().key_provider.load_private_key(der);
    key.map_err(|error| fault(path, format!("its key cannot be used ({error})")))
}

/// A private key in PKCS #8.
fn new_key() -> io::Result<Vec<u8>> {
    let key = EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, &SystemRandom::new());
    Ok(key.map_err(|_| io::Error::other("the system gives no random numbers"))?.as_ref().to_vec())
}

/// Only its owner can read the file, and no file is ever replaced.
fn write_key(path: &Path, key: &[u8]) -> io::Result<()> {
    let lines: Vec<_> = key.chunks(48).map(|line| STANDARD.encode(line)).collect();
    let pem =
        format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", lines.join("\n"));
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    let written = file.write_all(pem.as_bytes()).and_then(|()| file.sync_all());
    written.inspect_err(|_| _ = fs::remove_file(path))
}
