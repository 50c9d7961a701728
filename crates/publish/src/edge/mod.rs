//! `gatepost edge`: configuration that makes a web server send the headers that `serve` sends.
//!
//! Each server has a template with `@NAME@` placeholders. A line is left out if one of its
//! placeholders has no value, so `@IF_…@`, whose value is empty or absent, makes a line conditional.

mod twin_rules;

use std::net::SocketAddr;
use std::path::{MAIN_SEPARATOR, Path};

use gatepost_crawlers::Registry;
use gatepost_robots::UsageField;
use gatepost_site::Folder;
use sha2::{Digest, Sha256};

use crate::error::PublishError;
use crate::headers::{
    CRAWLER_FILE_CACHE_CONTROL, LLMS_TXT_LINK_PARAMETERS, MARKDOWN, PLAIN_TEXT,
    TWIN_LINK_PARAMETERS,
};
use crate::policy::SitePolicy;

/// A path that may be copied into a `Link` header, matched lazily. It has no empty segment, which
/// at the start would name another host.
const ENCODED_PATH: &str = "(?:/[A-Za-z0-9%._~+,=@:()!&*-]+?)*?";
/// What may follow the stem in the URL of a page, and in that of its twin.
const PAGE_ENDINGS: &str = r"(?:/index\.html?|/|\.html?|)";
const TWIN_ENDINGS: &str = r"(?:/index)?(?:\.html)?\.md";
/// An `Accept` that names Markdown with full weight.
const ACCEPT: &str = "text/markdown *(; *(charset|variant)=[^;,]*)*(; *q=1[.0]*)? *(,|$)";
/// With more folders, the pattern that lists them would be too long for a line of nginx.
const MAX_SCOPES: usize = 150;
/// The paths whose requests are logged apart.
const LOGGED: &str = r"^/robots\.txt$|/llms[^/]*\.txt$|\.md$";

#[derive(Clone, Copy, Debug, Eq, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum EdgeServer {
    Nginx,
    Caddy,
    Haproxy,
    Apache,
    Netlify,
    Cloudflare,
}

pub struct EdgeOptions<'a> {
    pub server: EdgeServer,
    pub policy: &'a SitePolicy,
    pub registry: &'a Registry,
    /// The folder of the built site, as the server will see it.
    pub root: &'a Path,
    /// The path at which that folder is published, such as `/docs`.
    pub base_path: &'a str,
    pub listen: SocketAddr,
    /// The server behind HAProxy, which serves no files itself.
    pub upstream: SocketAddr,
    /// Where to log requests for robots.txt, the llms.txt files and the twins, if not in the server's usual place.
    pub log: Option<&'a Path>,
}

pub fn edge_config(options: &EdgeOptions<'_>) -> Result<String, PublishError> {
    let EdgeOptions { server, policy, registry, root, base_path, listen, upstream, log } = *options;
    let base = safe_base_path(base_path)?;
    let (template, usual_log) = match server {
        EdgeServer::Nginx => (include_str!("nginx.conf"), "/var/log/nginx/crawler-files.log"),
        EdgeServer::Caddy => (include_str!("Caddyfile"), "/var/log/caddy/crawler-files.log"),
        EdgeServer::Haproxy => (include_str!("haproxy.cfg"), "/dev/log"),
        EdgeServer::Apache => (include_str!("apache.conf"), "/var/log/apache2/crawler-files.log"),
        EdgeServer::Netlify | EdgeServer::Cloudflare => (include_str!("headers.txt"), "/"),
    };
    let tokens = policy.enforced_tokens(registry).join("|").replace('.', "[.]");
    // This matches a whole token of a User-Agent, and not a part of a URL or of a longer name.
    let refused = (!tokens.is_empty()).then(|| format!("(^|[ (;,])({tokens})([/ ;),]|$)"));
    let usage = policy.usage_statement(UsageField::ContentUsage);
    let scopes = scopes(root);
    let twin_rules = || match server {
        EdgeServer::Haproxy => twin_rules::for_haproxy(root, &base),
        _ => twin_rules::for_static_host(root, &base, &scopes, server == EdgeServer::Cloudflare),
    };
    // nginx's variables and HAProxy's sections share one namespace with every other site of the server.
    let identity = format!(
        "{:?} {base} {listen} {upstream} {refused:?} {usage:?}",
        std::path::absolute(root).ok()
    );
    let values = [
        ("SITE", Some(hex::encode(Sha256::digest(identity))[..5].to_owned())),
        ("ROOT", template.contains("@ROOT@").then(|| safe_path(root)).transpose()?),
        ("LOG", Some(safe_path(log.unwrap_or(Path::new(usual_log)))?)),
        ("LISTEN", Some(listen.to_string())),
        ("ADDRESS", Some(listen.ip().to_string())),
        ("PORT", Some(listen.port().to_string())),
        ("UPSTREAM", Some(upstream.to_string())),
        ("PLAIN", Some(PLAIN_TEXT.to_owned())),
        ("MARKDOWN", Some(MARKDOWN.to_owned())),
        ("CACHE", Some(CRAWLER_FILE_CACHE_CONTROL.to_owned())),
        ("ENCODED_PATH", Some(ENCODED_PATH.to_owned())),
        ("PAGE_ENDINGS", Some(PAGE_ENDINGS.to_owned())),
        ("TWIN_ENDINGS", Some(TWIN_ENDINGS.to_owned())),
        ("ACCEPT", Some(ACCEPT.to_owned())),
        ("LOGGED", Some(LOGGED.to_owned())),
        ("IF_BASE", (!base.is_empty()).then(String::new)),
        ("BASE_PATTERN", Some(base.replace('.', "[.]"))),
        ("BASE", Some(base.clone())),
        ("IF_SCOPES", (!scopes.is_empty()).then(String::new)),
        ("SCOPES", Some(scopes.join("|").replace('.', "[.]"))),
        ("IF_USAGE", usage.is_some().then(String::new)),
        ("USAGE", usage),
        ("IF_ENFORCED", refused.is_some().then(String::new)),
        ("REFUSED", refused),
        ("TWINS", template.contains("@TWINS@").then(twin_rules).transpose()?),
        ("TWIN_LINK", Some(TWIN_LINK_PARAMETERS.to_owned())),
        ("LLMS_LINK", Some(LLMS_TXT_LINK_PARAMETERS.to_owned())),
    ];
    Ok(template.split_inclusive('\n').filter_map(|line| fill_line(line, &values)).collect())
}

/// Replaces a line's placeholders in one pass, so that no value is taken for a placeholder.
/// Returns `None` if one of them has no value.
fn fill_line(line: &str, values: &[(&str, Option<String>)]) -> Option<String> {
    let (mut filled, mut rest) = (String::new(), line);
    while let Some((before, after)) = rest.split_once('@') {
        filled.push_str(before);
        if let Some((name, after_name)) = after.split_once('@')
            && let Some((_, value)) = values.iter().find(|(known, _)| *known == name)
        {
            filled.push_str(value.as_deref()?);
            rest = after_name;
        } else {
            filled.push('@');
            rest = after;
        }
    }
    Some(filled + rest)
}

/// The absolute form of `path`. Each server has its own syntax for quotes and variables, so a path
/// with an unusual character is refused, and not escaped.
fn safe_path(path: &Path) -> Result<String, PublishError> {
    let absolute = std::path::absolute(path).unwrap_or(path.to_owned());
    let text = absolute.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    if text.chars().all(|c| c.is_alphanumeric() || " /._-+@:".contains(c)) {
        Ok(text)
    } else {
        Err(PublishError::UnsafePath(text))
    }
}

/// `/docs` for `docs/` or `https://example.com/docs/`, and an empty path for the root.
fn safe_base_path(text: &str) -> Result<String, PublishError> {
    let url = url::Url::parse(text).ok().filter(url::Url::has_host);
    let segments =
        url.as_ref().map_or(text, |url| url.path()).split('/').filter(|it| !it.is_empty());
    let path = String::from_iter(segments.flat_map(|segment| ["/", segment]));
    if is_plain_path(&path) { Ok(path) } else { Err(PublishError::UnsafeBasePath(text.to_owned())) }
}

/// The folders that have an llms.txt of their own, as paths below the base. Each comes before
/// those around it, since a server takes the first that matches.
fn scopes(root: &Path) -> Vec<String> {
    let files = Folder::new(root, "/").nested_llms_txt();
    let folders =
        files.iter().rev().filter_map(|name| Some(format!("/{}", name.strip_suffix("/llms.txt")?)));
    folders.filter(|path| is_plain_path(path)).take(MAX_SCOPES).collect()
}

/// Whether it needs no encoding in a URL, and no escape in any server's syntax but for its dots.
fn is_plain_path(path: &str) -> bool {
    path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-~".contains(c)) && !path.contains("/.")
}
