//! Compression, caps and bodies that do not end well.

use std::io::Read;

use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};
use gatepost_evidence::BodyEnd;
use gatepost_testweb::{Authority, Reply};

use crate::*;

fn packed(mut encoder: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoder.read_to_end(&mut bytes).unwrap();
    bytes
}

fn gzip(plain: &[u8]) -> Vec<u8> {
    packed(GzEncoder::new(plain, Compression::fast()))
}

fn brotli(plain: &[u8]) -> Vec<u8> {
    packed(brotli::CompressorReader::new(plain, 4096, 1, 22))
}

async fn get_encoded(coding: &str, body: Vec<u8>) -> Exchange {
    get_from(
        &Site::named("a.test")
            .at("/", Reply::text(body).header("content-encoding", coding))
            .start(),
        "/",
    )
    .await
}

fn end(exchange: &Exchange) -> BodyEnd {
    exchange.response.as_ref().unwrap().end
}

#[tokio::test]
async fn every_coding_that_servers_send_is_undone() {
    let plain = b"hello".as_slice();
    let table = [
        ("gzip", gzip(plain)),
        ("GZIP", [gzip(b"hel"), gzip(b"lo")].concat()),
        ("gzip", [gzip(plain), b"\n".into()].concat()),
        ("gzip", plain.into()),
        ("br", brotli(plain)),
        ("gzip, br", brotli(&gzip(plain))),
        ("deflate", packed(ZlibEncoder::new(plain, Compression::fast()))),
        ("deflate", packed(DeflateEncoder::new(plain, Compression::fast()))),
        ("utf-8", plain.into()),
    ];
    for (coding, body) in table {
        let exchange = get_encoded(coding, body).await;
        assert_eq!((text(&exchange), &exchange.failure), ("hello", &None), "{coding}");
    }
}

#[tokio::test]
async fn damaged_compression_is_a_failure_beside_the_status() {
    let exchange = get_encoded("gzip", gzip(b"hello hello")[..14].into()).await;
    assert_eq!(outcome(&exchange), (Some(200), Some(Cause::Encoding)));
}

#[tokio::test]
async fn the_cap_holds_before_and_after_decompression() {
    let large = vec![b'a'; 1 << 20];
    for (coding, body) in
        [("identity", large.clone()), ("gzip", gzip(&large)), ("br", brotli(&large))]
    {
        let exchange = get_encoded(coding, body).await;
        assert_eq!(
            (text(&exchange).len(), end(&exchange), &exchange.failure),
            (MAX_BYTES, BodyEnd::Capped, &None)
        );
    }
    assert_eq!(end(&get_encoded("identity", vec![b'a'; MAX_BYTES]).await), BodyEnd::Complete);
}

#[tokio::test]
async fn a_dripping_body_meets_the_deadline_and_keeps_its_start() {
    let server = Raw::dripping("HTTP/1.1 200 OK\r\n\r\nstart", ".");
    let settings =
        Settings { timeout: Duration::from_millis(700), ..everything_to(server.address) };
    let exchange = get(&session(settings), "http://a.test/").await;
    assert_eq!(outcome(&exchange), (Some(200), Some(Cause::Timeout)));
    assert!(text(&exchange).starts_with("start."));
}

#[tokio::test]
async fn a_body_shorter_than_declared_is_truncated() {
    for framing in
        ["Content-Length: 99\r\n\r\nshort", "Transfer-Encoding: chunked\r\n\r\n5\r\nshort\r\n"]
    {
        let exchange = get_raw(format!("HTTP/1.1 200 OK\r\n{framing}")).await;
        assert_eq!(
            (outcome(&exchange), text(&exchange)),
            ((Some(200), Some(Cause::Truncated)), "short")
        );
    }
}

#[tokio::test]
async fn tls_that_ends_without_close_notify_keeps_the_body() {
    let authority = Authority::generate();
    for (header, expected) in
        [("Content-Length: 5\r\n", BodyEnd::Complete), ("", BodyEnd::Unconfirmed)]
    {
        let server = Raw::answering_abruptly(
            &authority,
            "a.test",
            &format!("HTTP/1.1 200 OK\r\n{header}\r\nhello"),
        );
        let settings = Settings {
            cacerts: vec![authority.pem_file().into()],
            ..everything_to(server.address)
        };
        let exchange = get(&session(settings), "https://a.test/").await;
        assert_eq!(
            (text(&exchange), end(&exchange), &exchange.failure),
            ("hello", expected, &None)
        );
    }
}

#[tokio::test]
async fn brotli_may_not_claim_a_large_window() {
    let large = brotli::enc::BrotliEncoderParams {
        large_window: true,
        lgwin: 25,
        quality: 3,
        ..Default::default()
    };
    let body = packed(brotli::CompressorReader::with_params(b"hello".as_slice(), 4096, &large));
    assert_eq!(outcome(&get_encoded("br", body).await), (Some(200), Some(Cause::Encoding)));
}

#[tokio::test]
async fn zstd_is_read_if_it_comes_and_within_the_limit() {
    for (size, expected) in [(100, 100), (1 << 24, MAX_BYTES)] {
        let packed = zstd::encode_all(&vec![b'a'; size][..], 1).unwrap();
        let reply = gatepost_testweb::Reply::text(packed).header("content-encoding", "zstd");
        let exchange = get_from(&Site::named("a.test").at("/", reply).start(), "/").await;
        assert_eq!((text(&exchange), &exchange.failure), (&*"a".repeat(expected), &None));
    }
}
