//! Addresses and codes, as people type and paste them.

use std::net::UdpSocket;

use tickwork::netplay::SessionError;

use crate::game::*;

#[test]
fn every_spelling_of_an_address_and_a_code_leads_to_one_room() {
    let server = on_loopback().start().unwrap();
    let (address, (socket, key)) = (server.address(), split(server.address()));
    let spellings = [
        (format!(" {address}\r\n"), "k7qx-29mb\r\n"),
        (format!("\u{feff}\"{address}\"."), "\u{feff}K7QX 29MB"),
        (format!("<HTTPS://{socket}/#{key}>"), "K7QX29MB"),
        (format!("LocalHost:{}%23{key}", socket.port()), "“K7QX\u{2013}29MB”"),
        (format!("{socket} # {}\n  {}\u{200b}", &key[..40], &key[40..]), "K7QX\u{a0}29MB."),
    ];
    let enter = |(address, code): &(String, &str)| {
        Machine::new(|app| rules().players(5).open_room(app, address, code))
    };
    play_until(&mut spellings.iter().map(enter).collect::<Vec<_>>(), Machine::has_started);
}

#[test]
fn a_malformed_address_or_code_is_an_error_that_names_the_fault() {
    let server = on_loopback().start().unwrap();
    let (good, (socket, key)) = (server.address(), split(server.address()));
    for (address, code, fault) in [
        ("", CODE, "name or a part of it is missing"),
        (":4433", CODE, "name or a part of it is missing"),
        ("localhost:0", CODE, "from 1 to 65535"),
        ("localhost:70000", CODE, "from 1 to 65535"),
        ("localhost 4433", CODE, "cannot have ' '"),
        ("localhost/room", CODE, "cannot have '/'"),
        ("::1:4433", CODE, "in brackets"),
        ("0.0.0.0:4433", CODE, "is no machine"),
        ("127.000.0.1", CODE, "not an IPv4 address"),
        ("ws://localhost", CODE, "leave out `ws://`"),
        (&format!("{socket}#"), CODE, "has 0 characters instead of 86"),
        (&good[..good.len() - 2], CODE, "has 84 characters instead of 86"),
        (&format!("{socket}#*{}", &key[1..]), CODE, "a wrong character"),
        (good, "", "this one has 0"),
        (good, "A-B-C", "this one has 3"),
        (good, &"A".repeat(65), "this one has 65"),
        (good, "café", "cannot have 'é'"),
        (good, "../play", "cannot have '/'"),
    ] {
        match rules().enter(&mut new_app(), address, code) {
            Err(SessionError::Settings(text)) => assert_says(&text, fault),
            _ => panic!("{address:?} and {code:?} were accepted"),
        }
    }
}

#[test]
fn an_address_at_which_nothing_answers_ends_the_session() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let server = on_loopback().start().unwrap();
    let address = format!("{}#{}", silent.local_addr().unwrap(), split(server.address()).1);
    assert_says(&Machine::enter(&address, CODE).ending(), "nothing answers");
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let server = on_loopback().start().unwrap();
    let error = on_loopback().bind(split(server.address()).0).start().unwrap_err();
    assert_says(&error.to_string(), "choose a free port");
}
