//! What a program can learn from an error.

use std::error::Error as _;

use gatepost_agent::{ErrorKind, Form, Selection};

use super::*;

#[tokio::test]
async fn each_cause_has_its_kind() {
    for (reply, kind) in [
        (Reply::empty(404), ErrorKind::NotFound),
        (Reply::empty(403), ErrorKind::Blocked),
        (Reply::empty(502), ErrorKind::ServerError),
        (Reply::empty(418), ErrorKind::OtherStatus),
        (Reply::redirect(302, "/page"), ErrorKind::Redirect),
        (Reply::redirect(302, "/closed"), ErrorKind::Refused),
    ] {
        let site = site("Disallow: /closed").at("/page", reply).start();
        assert_eq!(fetch(&site, |_| {}).await.unwrap_err().kind(), kind);
    }
}

#[tokio::test]
async fn a_network_error_has_a_source_and_names_no_flag() {
    let site = site("").start();
    let guarded = Client::builder().connect_to(&site.connect_to()).build().unwrap();
    let error = guarded.fetch(&site.url("/page")).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NonPublicAddress);
    for message in [error.to_string(), error.source().unwrap().to_string()] {
        assert!(message.contains("not a public address") && !message.contains("--"), "{message}");
    }
    let error = Client::builder().cacert("gone.pem").build().unwrap_err().to_string();
    assert!(error.contains("gone.pem") && !error.contains("--"), "{error}");
}

#[test]
fn html_past_a_limit_is_too_large_and_has_a_source() {
    let html = "<div>".repeat(100_000);
    let error = Page::from_html(html.as_bytes(), None, &FetchOptions::default()).unwrap_err();
    assert!(error.kind() == ErrorKind::TooLarge && error.source().is_some(), "{error:?}");
}

#[test]
fn a_som_is_not_cut() {
    let (mut options, mut part) = (FetchOptions::default(), Selection::default());
    options.form = Form::Som;
    let page = Page::from_html(b"<h1>Tea</h1>", None, &options).unwrap();
    assert!(page.excerpt(&part).is_ok());
    part.max_chars = Some(5);
    assert_eq!(page.excerpt(&part).unwrap_err().kind(), ErrorKind::Invalid);
}
