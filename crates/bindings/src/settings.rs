//! Makes each job's settings from options, which are parsed as the flags of the same names are.

use std::path::PathBuf;
use std::time::Duration;

use gatepost_agent::{ClientBuilder, FetchOptions, Form, Prefer, SearchOptions, Selection};
use gatepost_audit::{CheckSettings, Deny, Rule, UrlPattern};
use gatepost_evidence::web_address;
use gatepost_files::Input;
use gatepost_net::{
    MAX_RETRIES, Settings, Signer, SigningKey, parse_network, parse_resolver,
    parse_signature_agent, parse_timeout, parse_user_agent,
};

use crate::{Exception, Options};

pub fn network<O: Options>(options: &O) -> Result<Settings, O::Error> {
    let defaults = Settings::default();
    let retries = |text: &str| {
        let retries = text.parse().ok().filter(|&retries| retries <= MAX_RETRIES);
        retries.ok_or(format!("expected a number from 0 to {MAX_RETRIES}"))
    };
    Ok(Settings {
        resolvers: options.parse_each("dns", parse_resolver)?,
        cacerts: options.parse_each("cacert", str::parse::<PathBuf>)?,
        connect_to: options.parse_each("connect_to", str::parse)?,
        allow_nets: options.parse_each("allow_net", parse_network)?,
        timeout: options.parse("timeout", parse_timeout)?.unwrap_or(defaults.timeout),
        retries: options.parse("retries", retries)?.unwrap_or(defaults.retries),
        user_agent: options.parse("user_agent", parse_user_agent)?.unwrap_or(defaults.user_agent),
        proxy: options.parse("proxy", str::parse)?,
        proxy_dns: options.flag("proxy_dns")?.unwrap_or_default(),
        signer: signer(options)?,
        ..defaults
    })
}

fn signer<O: Options>(options: &O) -> Result<Option<Signer>, O::Error> {
    let key = options.parse("sign_key", |path| SigningKey::read(&Input::File(path.into())))?;
    let form = options.parse("signature_form", str::parse)?.unwrap_or_default();
    let unpaired = "sign_key and signature_agent go together; give both or neither";
    match (key, options.parse("signature_agent", parse_signature_agent)?) {
        (Some(key), Some(agent)) => Ok(Some(Signer { key, agent, form })),
        (None, None) => Ok(None),
        _ => Err(O::error(Exception::invalid(unpaired))),
    }
}

pub fn client<O: Options>(options: &O) -> Result<ClientBuilder, O::Error> {
    let mut builder = ClientBuilder::on(network(options)?);
    if let Some(token) = options.text("agent")? {
        builder = builder.agent(&token);
    }
    if let Some(folder) = options.path("cache_dir")? {
        builder = builder.cache_dir(folder);
    }
    let origin = options.text("header_origin")?;
    for header in options.texts("header")? {
        let unnamed = || {
            O::error(Exception::invalid(
                "header needs header_origin, to name the one site that gets it",
            ))
        };
        builder = builder.header(origin.as_deref().ok_or_else(unnamed)?, &header);
    }
    let seconds = |text: &str| {
        let wait = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
        wait.ok_or("expected seconds")
    };
    if let Some(wait) = options.parse("max_wait", seconds)? {
        builder = builder.max_wait(wait);
    }
    Ok(builder)
}

pub fn fetch<O: Options>(options: &O) -> Result<FetchOptions, O::Error> {
    let mut fetch = FetchOptions::default();
    let sources = [("markdown", Prefer::Markdown), ("som", Prefer::Som), ("html", Prefer::Html)];
    let forms = [("markdown", Form::Markdown), ("raw", Form::Raw), ("som", Form::Som)];
    fetch.purpose = options.purpose()?;
    fetch.prefer = options.one_of("prefer", &sources)?;
    fetch.form = options.one_of("form", &forms)?.unwrap_or_default();
    fetch.full_page = options.flag("full_page")?.unwrap_or_default();
    Ok(fetch)
}

pub fn selection<O: Options>(options: &O) -> Result<Selection, O::Error> {
    let mut selection = Selection::default();
    selection.section = options.text("section")?;
    selection.query = options.texts("query")?;
    selection.outline = options.flag("outline")?.unwrap_or_default();
    selection.outline_depth = options.positive("outline_depth")?.map(usize::from);
    selection.start_index = options.number("start_index")?.unwrap_or_default();
    selection.max_tokens = options.positive("max_tokens")?.map(usize::from);
    Ok(selection)
}

pub fn search<O: Options>(options: &O) -> Result<SearchOptions, O::Error> {
    let mut search = SearchOptions::default();
    search.max_tokens = options.positive("max_tokens")?.map_or(search.max_tokens, usize::from);
    search.max_pages = options.positive("max_pages")?.map_or(search.max_pages, usize::from);
    search.purpose = options.purpose()?;
    Ok(search)
}

pub fn check<O: Options>(options: &O) -> Result<CheckSettings, O::Error> {
    let defaults = CheckSettings::default();
    let levels = [("errors", Deny::Errors), ("warnings", Deny::Warnings), ("notes", Deny::Notes)];
    let rules = |names: &str| names.split(',').map(Rule::named).collect::<Result<Vec<_>, _>>();
    Ok(CheckSettings {
        guards_target: true,
        ignore: options.parse_each("ignore", rules)?.concat(),
        deny: options.one_of("deny", &levels)?.unwrap_or(defaults.deny),
        base_url: options.parse("base_url", web_address)?,
        external: options.flag("external")?,
        max_links: options.number("max_links")?.unwrap_or(defaults.max_links),
        max_chars: options.number("max_chars")?.unwrap_or(defaults.max_chars),
        max_pages: options.number("max_pages")?.unwrap_or(defaults.max_pages),
        ignore_url: options.parse_each("ignore_url", str::parse::<UrlPattern>)?,
        concurrency: options.parse("concurrency", str::parse)?.unwrap_or(defaults.concurrency),
        ..defaults
    })
}

/// The settings for converting a page that the caller has already.
pub fn conversion<O: Options>(options: &O) -> Result<FetchOptions, O::Error> {
    let mut conversion = FetchOptions::default();
    conversion.full_page = options.flag("full_page")?.unwrap_or_default();
    Ok(conversion)
}
