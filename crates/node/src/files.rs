//! The bindings of the llms.txt parser, the verdict and the conversion of pages.

use gatepost_agent::{Page, json::PageJson};
use gatepost_bindings::{Options, settings};
use gatepost_evidence::{is_guessed, web_address};
use napi::Result;
use napi_derive::napi;
use serde_json::json;

use crate::options::JsonOptions;
use crate::values::{Text, bytes, throw, to_json};

#[napi(catch_unwind)]
pub fn parse_llms(body: Text) -> Result<String> {
    to_json(&gatepost_bindings::parse_llms(bytes(&body)).map_err(throw)?)
}

#[napi(catch_unwind)]
pub fn classify(
    body: Text,
    file: String,
    status: i64,
    headers: Vec<(String, String)>,
) -> Result<String> {
    let verdict =
        gatepost_bindings::classify(bytes(&body), &file, status, headers).map_err(throw)?;
    let (state, kind) = (<&str>::from(verdict.state), verdict.kind);
    to_json(
        &json!({ "state": state, "reason": verdict.reason.name(), "kind": kind, "kind_guessed": kind.is_some_and(is_guessed) }),
    )
}

#[napi(catch_unwind)]
pub fn convert(body: Text, options: String) -> Result<String> {
    let (url, options, selection) = JsonOptions::read(&options, |options| {
        Ok((
            options.parse("url", web_address)?,
            settings::conversion(options)?,
            settings::selection(options)?,
        ))
    })?;
    let page = Page::from_html(bytes(&body), url.as_ref(), &options).map_err(throw)?;
    to_json(&PageJson::new(&page, page.excerpt(&selection).map_err(throw)?))
}
