//! Whom a client believes. `certificates/` has an authority's certificate, and two that it has issued
//! for `localhost`. OpenSSL made them, for the years 2020 to 2119, and they guard nothing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use web_transport_quinn::quinn::crypto::rustls::QuicServerConfig;
use web_transport_quinn::quinn::rustls::pki_types::pem::PemObject;
use web_transport_quinn::quinn::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use web_transport_quinn::quinn::rustls::sign::{CertifiedKey, SingleCertAndKey};
use web_transport_quinn::quinn::{self, rustls};

use crate::game::*;

/// The public keys of the two, as OpenSSL prints them.
const FIRST: &str =
    "UCKo8UmU-TuPVtqROdwyd-djr6kPdVgqxZxPENGp-3RtSmIxKkpTHSNGMVoKkWy0SqgLVd4jKE5kFEN6mdSMmg";
const RENEWED: &str =
    "j3S9UcbAsVZYzP232AkVsbUbVUDC1onsgxRgJqGP6nOiq94ayyZ68SJgVljRwvHvmU44fbWMmBLlQEUDNEhh-A";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("server/certificates").join(name)
}

#[test]
fn a_server_with_another_key_or_with_none_in_its_address_is_refused() {
    let server = on_loopback().start().unwrap();
    let (socket, _) = split(server.address());
    assert_says(
        &Machine::enter(&format!("{socket}#{FIRST}"), CODE).ending(),
        "does not have the key",
    );
    assert_says(&Machine::enter(&socket.to_string(), CODE).ending(), "is not trusted");
    assert_eq!(server.rooms(), 0);
}

#[test]
fn an_impostor_that_shows_the_certificate_without_its_private_key_is_refused() {
    #[allow(deprecated, reason = "it is what the client has")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let other_key = PrivateKeyDer::from_pem_file(fixture("renewed.key")).unwrap();
    let stolen = vec![CertificateDer::from_pem_file(fixture("first.pem")).unwrap()];
    let pair =
        CertifiedKey::new(stolen, provider.key_provider.load_private_key(other_key).unwrap());
    let tls =
        rustls::ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let mut tls = tls
        .unwrap()
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(SingleCertAndKey::from(pair)));
    tls.alpn_protocols = vec![b"h3".to_vec()];
    let config =
        quinn::ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).unwrap()));

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _within = runtime.enter();
    let endpoint = quinn::Endpoint::server(config, ([127, 0, 0, 1], 0).into()).unwrap();
    let address = format!("{}#{FIRST}", endpoint.local_addr().unwrap());
    runtime
        .spawn(async move { web_transport_quinn::Server::new(endpoint).accept().await.is_some() });
    assert_says(&Machine::enter(&address, CODE).ending(), "does not have the key");
}

#[test]
fn a_key_in_a_file_keeps_the_address_over_a_restart() {
    let path = empty_folder("restart").join("server.key");
    let server = on_loopback().key(&path).start().unwrap();
    let address = server.address().to_owned();
    drop(server);
    let again = on_loopback().key(&path).start().unwrap();
    assert_eq!(split(again.address()).1, split(&address).1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);

    let server = on_loopback().key(fixture("first.key")).start().unwrap();
    assert_eq!(split(server.address()).1, FIRST);
}

#[test]
fn a_renewed_certificate_is_presented_without_a_restart_once_its_key_is_there_too() {
    let folder = empty_folder("renewal");
    let install = |from: &str, to: &str| fs::copy(fixture(from), folder.join(to)).unwrap();
    _ = (install("first.pem", "chain.pem"), install("first.key", "key.pem"));
    let server = on_loopback().certificate(folder.join("chain.pem")).key(folder.join("key.pem"));
    let server = server.start().unwrap();
    let with_key = |key| format!("{}#{key}", server.address());

    install("renewed.pem", "chain.pem");
    let mut machines = pair(&with_key(FIRST), CODE);
    install("renewed.key", "key.pem");
    pair(&with_key(RENEWED), "LATER");
    assert_heard(&mut machines, "undisturbed");
}

/// The system's authorities are those of `SSL_CERT_FILE`, so the test runs again in a process that has it.
#[cfg(target_os = "linux")]
#[test]
fn a_certificate_is_believed_for_its_own_name_if_the_system_trusts_its_authority() {
    let server = on_loopback().certificate(fixture("first.pem")).key(fixture("first.key"));
    let server = server.start().unwrap();
    let by_name = server.address().replace("127.0.0.1", "localhost");
    if env::var_os("SSL_CERT_FILE") == Some(fixture("authority.pem").into()) {
        assert_heard(&mut pair(&by_name, CODE), "trusted");
        assert_says(&Machine::enter(server.address(), CODE).ending(), "is not trusted");
        return;
    }
    assert_says(&Machine::enter(&by_name, CODE).ending(), "is not trusted");
    let mut again = Command::new(env::current_exe().unwrap());
    again.arg("is_believed_for_its_own_name").env("SSL_CERT_FILE", fixture("authority.pem"));
    assert_says(&String::from_utf8_lossy(&again.output().unwrap().stdout), "ok. 1 passed");
}

#[test]
fn files_that_cannot_serve_are_errors_and_are_left_as_they_are() {
    let folder = empty_folder("bad-files");
    let (notes, missing) = (folder.join("notes.txt"), folder.join("missing.key"));
    fs::write(&notes, "not a key").unwrap();
    let certified = || on_loopback().certificate(fixture("first.pem"));
    for (builder, fault) in [
        (on_loopback().key(&notes), "no unencrypted private key"),
        (on_loopback().key(folder.join("no/such/folder")), "cannot write a new key"),
        (certified(), "also name the file of its private key"),
        (certified().key(&missing), "cannot read it"),
        (certified().key(fixture("renewed.key")), "is not for the key in"),
        (on_loopback().certificate(&notes).key(fixture("first.key")), "no certificate in PEM"),
    ] {
        assert_says(&builder.start().unwrap_err().to_string(), fault);
    }
    assert_eq!((fs::read(&notes).unwrap(), missing.exists()), (b"not a key".to_vec(), false));
}
