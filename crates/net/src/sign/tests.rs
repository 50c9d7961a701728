use serde_json::Value;

use super::*;

#[test]
#[ignore = "needs ../shared"]
fn signatures_match_the_published_vectors() {
    let published = vectors();
    let key = SigningKey::parse(
        &json!({"crv": "Ed25519", "d": published["ed25519_test_private_d"]}).to_string(),
    )
    .unwrap();
    let vector = |name: &str| {
        published["vectors"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
    };
    let assert_same = |vector: &Value, ours: HeaderList| {
        for (name, value) in vector["headers"].as_object().unwrap() {
            assert_eq!(
                ours.iter().find(|(ours, _)| name.eq_ignore_ascii_case(ours)).unwrap().1,
                value.as_str().unwrap()
            );
        }
    };
    for (name, form, expires) in [
        ("ed25519-dictionary", SignatureForm::Draft, 4_889_289_600),
        ("ed25519-legacy-string", SignatureForm::Cloudflare, 1_735_693_200),
    ] {
        let input = vector(name)["headers"]["Signature-Input"].as_str().unwrap();
        let nonce = input.split("nonce=").nth(1).unwrap().split('"').nth(1).unwrap();
        let signer =
            Signer { key: key.clone(), agent: "https://signature-agent.test".to_owned(), form };
        assert_same(
            vector(name),
            signer.headers("sig2", "example.com", [1_735_689_600, expires], nonce),
        );
    }
    let (keys, response) = ([key], vector("ed25519-directory-response"));
    assert_eq!(directory(&keys), response["body"]);
    let valid =
        [1_735_689_600, 4_889_289_600].map(|at| SystemTime::UNIX_EPOCH + Duration::from_secs(at));
    assert_same(
        response,
        directory_headers(&keys, &directory(&keys), "signature-agent.test", valid),
    );
}

#[test]
fn a_key_is_read_back_however_it_was_saved_and_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key");
    let key = SigningKey::create(&path).unwrap();
    assert!(matches!(SigningKey::create(&path), Err(KeyError::Exists(_))));
    let text = std::fs::read_to_string(&path).unwrap();
    let utf16 = Vec::from_iter(
        format!("\u{FEFF}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes),
    );
    std::fs::write(&path, utf16).unwrap();
    assert_eq!(SigningKey::read(&gatepost_files::Input::named(&path)).unwrap().id(), key.id());
    assert!(SigningKey::parse(&directory(&[key])).is_none());
}

#[test]
fn an_agent_cannot_break_out_of_its_header() {
    for text in [
        "http://a.test",
        "a.test",
        "https://a.test/\"x",
        "https://a.test/\r\nX: 1",
        "https://ü.test",
    ] {
        assert!(parse_signature_agent(text).is_err(), "{text}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_requests_verify_unless_they_are_expired_or_altered() {
    let published = vectors();
    let keys =
        json!({"keys": Vec::from_iter(published["public_keys"].as_object().unwrap().values())});
    let keys = KeySet::parse(keys.to_string().as_bytes()).unwrap();
    let verdict = |name: &str, url: &str, (from, to): (&str, &str), at: u64| {
        let vector =
            published["vectors"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
        let header = |(name, value): (&String, &Value)| {
            (name.parse().unwrap(), value.as_str().unwrap().replacen(from, to, 1).parse().unwrap())
        };
        let (headers, now) = (
            vector["headers"].as_object().unwrap().iter().map(header).collect(),
            SystemTime::UNIX_EPOCH + Duration::from_secs(at),
        );
        let claim = SignedRequest {
            method: "GET",
            url: &url.parse().unwrap(),
            target: "/",
            headers: &headers,
        }
        .claims(now)
        .remove(0);
        claim.map(|claim| keys.verifies(&claim, now))
    };
    let (site, same, now) = ("https://example.com/a", ("", ""), 1_735_689_660);
    for name in
        ["ed25519-dictionary", "ed25519-legacy-string", "ed25519-member-key-differs-from-label"]
    {
        assert_eq!(verdict(name, site, same, now), Ok(Some(true)), "{name}");
        assert_eq!(verdict(name, "https://other.test", same, now), Ok(Some(false)));
        assert_eq!(verdict(name, site, ("agent.test", "other.test"), now), Ok(Some(false)));
        assert_eq!(verdict(name, site, ("expires=", "expires=1"), now), Ok(Some(false)));
        assert_eq!(verdict(name, site, same, 5_000_000_000), Err("it has expired"));
        assert_eq!(verdict(name, site, same, now - 1000), Err("it was made in the future"));
    }
    assert_eq!(
        verdict("ed25519-no-signature-agent", site, same, now),
        Err("it does not cover Signature-Agent")
    );
    assert_eq!(verdict("rsa-dictionary", site, same, now), Ok(None));
}

fn vectors() -> Value {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/bot-auth-vectors.json");
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}
