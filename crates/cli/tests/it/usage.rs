//! A job that cannot be done gives one clear line and exit status 2.

use gatepost_testweb::{Authority, Raw};

use crate::harness::*;

#[test]
fn a_mistyped_target_or_flag() {
    let table: [(&[&str], &str); 15] = [
        (&["check", "exmples/site"], "no such file or folder"),
        (&["check", "robots.txt"], "no such file or folder"),
        (&["check", "htps://site.test"], "only http:// and https://"),
        (&["check"], "<TARGET>"),
        (&["check", ".", "--format=xml"], "text, json, sarif, github"),
        (&["check", ".", "--ignore=link-borken"], "did you mean link-broken?"),
        (&["check", ".", "--timeout", "-1"], "seconds"),
        (&["check", ".", "--concurrency=0"], "--concurrency"),
        (&["check", ".", "--allow-net=lan"], "127.0.0.0/8"),
        (&["check", ".", "--connect-to=a:1"], "HOST:PORT:HOST2:PORT2"),
        (&["check", ".", "--cacert=README.md"], "holds no certificate"),
        (&["check", ".", "--config=gone.toml"], "no such file"),
        (&["check", ".", "--extrnal"], "--external"),
        (&["explain", "nothing-like-it"], "`gatepost explain` lists them"),
        (&["robots", "test", "-", "--agent=A"], "standard input"),
    ];
    for (args, cause) in table {
        run(args).assert_refused(cause);
    }
}

#[test]
fn a_dead_host() {
    run_against(&[], &["check", "gone.test"]).assert_refused("gone.test does not exist");

    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    run(&["check", &format!("http://{closed}")]).assert_refused("refused the connection");

    let silent = Raw::answering("");
    run(&["check", &format!("http://{}", silent.address), "--retries=0"])
        .assert_refused("without an answer");
    run_against(&[&healthy().https(&Authority::generate()).start()], &["check", "site.test"])
        .assert_refused("--cacert");

    let plain = Raw::answering("HTTP/1.1 400 Bad Request\r\n\r\n");
    run(&["check", &plain.address.to_string()]).assert_refused("try http://");
}

#[test]
fn a_mistake_in_gatepost_toml() {
    for (toml, cause) in [
        ("[check]\n\nignore = ['x']", "line 3: there is no rule"),
        ("[check]\nmax_links = 1", "`max-links`"),
        ("version = 2", "upgrade"),
        ("version = '1'", "whole number"),
        ("version\u{A0}= 1", "no-break space"),
    ] {
        run_in(folder(&[("gatepost.toml", toml)]).path(), &["check", "."], b"")
            .assert_refused(cause);
    }
}
