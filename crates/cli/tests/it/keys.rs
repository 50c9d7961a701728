//! `gatepost keys`, and signed requests as a site verifies them.

use aws_lc_rs::signature::{ED25519, UnparsedPublicKey};
use base64::prelude::*;
use gatepost_testweb::Seen;

use crate::harness::*;

const AGENT: &str = "https://bot.test/keys";

fn verify(seen: &Seen, public_key: &[u8], agent_component: &str) {
    let member = |name| seen.header(name).strip_prefix("sig1=").unwrap();
    let base = format!(
        "\"@authority\": site.test\n{agent_component}: \"{AGENT}\"\n\"@signature-params\": {}",
        member("signature-input")
    );
    let signature = BASE64_STANDARD.decode(member("signature").trim_matches(':')).unwrap();
    UnparsedPublicKey::new(&ED25519, public_key).verify(base.as_bytes(), &signature).unwrap();
}

#[test]
fn every_request_of_every_command_verifies_against_the_published_directory() {
    let folder = folder(&[("list", "site.test")]);
    let path = |name: &str| folder.path().join(name).display().to_string();
    let made = run(&["keys", "new", "--out", &path("key")]).succeeded();
    assert_eq!(made.stdout, run(&["keys", "directory", &path("key")]).stdout);
    let jwk = &made.json()["keys"][0];
    assert!(jwk["d"].is_null());
    let public_key = BASE64_URL_SAFE_NO_PAD.decode(jwk["x"].as_str().unwrap()).unwrap();
    for (command, form, header, component) in [
        (
            &["fetch", "http://site.test/", "--no-cache"][..],
            "draft",
            format!("sig1=\"{AGENT}\""),
            "\"signature-agent\";key=\"sig1\"",
        ),
        (
            &["check", "http://site.test/"],
            "cloudflare",
            format!("\"{AGENT}\""),
            "\"signature-agent\"",
        ),
        (
            &["census", "run", &path("list"), "--db", &path("db")],
            "cloudflare",
            format!("\"{AGENT}\""),
            "\"signature-agent\"",
        ),
    ] {
        let site = healthy().start();
        let flags = [
            "--allow-net=127.0.0.1",
            "--sign-key",
            &path("key"),
            "--signature-agent",
            AGENT,
            "--signature-form",
            form,
        ];
        run_against(&[&site], &[command, &flags].concat()).succeeded();
        assert!(site.seen().len() > 2);
        for seen in site.seen() {
            assert!(
                seen.header("signature-agent") == header
                    && seen.header("signature-input").contains(jwk["kid"].as_str().unwrap())
            );
            verify(&seen, &public_key, component);
        }
    }
}

#[test]
fn a_key_is_private_and_mistakes_with_it_are_named() {
    let folder = folder(&[]);
    let run = |args: &[&str]| run_in(folder.path(), args, b"");
    std::fs::write(folder.path().join("public"), run(&["keys", "new"]).stdout).unwrap();
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(
            &folder.path().join("gatepost-key.json").metadata().unwrap()
        ) & 0o777,
        0o600
    );
    run(&["keys", "new"]).assert_refused("never replaced");
    run(&["keys", "directory", "public"]).assert_refused("holds no private Ed25519 key");
    run(&["check", ".", "--sign-key=gatepost-key.json"]).assert_refused("--signature-agent");
    run(&["keys", "directory", "gatepost-key.json", "--headers-for=bot.test"])
        .assert_says(r#"signature-input: binding=("@authority";req"#);
}
