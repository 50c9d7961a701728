//! `gatepost edge`: configuration that makes a web server send the headers that `serve` sends.
//!
//! Each server has a template with `@NAME@` placeholders. A line is left out if one of its
//! placeholders has no value, so `@IF_…@`, whose value is empty or absent, makes a line conditional.

use std::net::SocketAddr;
use std::path::{MAIN_SEPARATOR, Path};

use gatepost_crawlers::Registry;
use gatepost_robots::UsageField;
use gatepost_site::{Folder, directory_of_index};
use sha2::{Digest, Sha256};

use crate::error::PublishError;
use crate::headers::{
    CRAWLER_FILE_CACHE_CONTROL, LLMS_TXT_LINK, MARKDOWN, PLAIN_TEXT, TWIN_LINK_PARAMETERS,
};
use crate::html_files::html_files;
use crate::policy::SitePolicy;

/// The characters that a request's path may have if it is to be copied into a `Link` header.
const PATH_CHARS: &str = "[A-Za-z0-9%._~+,=@:/()!&*-]";
/// Cloudflare Pages reads 100 rules, and the template needs a few of them.
const MAX_CLOUDFLARE_PAGE_RULES: usize = 90;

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
    pub listen: SocketAddr,
    /// The server behind HAProxy, which serves no files itself.
    pub upstream: SocketAddr,
    /// Where to log requests for robots.txt and llms.txt, if not in the server's usual place.
    pub log: Option<&'a Path>,
}

pub fn edge_config(options: &EdgeOptions<'_>) -> Result<String, PublishError> {
    let EdgeOptions { server, policy, registry, root, listen, upstream, log } = *options;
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
    let link = format!("{TWIN_LINK_PARAMETERS}, {LLMS_TXT_LINK}");
    // nginx's variables and HAProxy's sections share one namespace with every other site of the server.
    let identity =
        format!("{:?} {listen} {upstream} {refused:?} {usage:?}", std::path::absolute(root).ok());
    let values = [
        ("SITE", Some(hex::encode(&Sha256::digest(identity)[..4]))),
        ("ROOT", template.contains("@ROOT@").then(|| safe_path(root)).transpose()?),
        ("LOG", Some(safe_path(log.unwrap_or(Path::new(usual_log)))?)),
        ("LISTEN", Some(listen.to_string())),
        ("ADDRESS", Some(listen.ip().to_string())),
        ("PORT", Some(listen.port().to_string())),
        ("UPSTREAM", Some(upstream.to_string())),
        ("PLAIN", Some(PLAIN_TEXT.to_owned())),
        ("MARKDOWN", Some(MARKDOWN.to_owned())),
        ("CACHE", Some(CRAWLER_FILE_CACHE_CONTROL.to_owned())),
        ("PATH_CHARS", Some(PATH_CHARS.to_owned())),
        ("IF_USAGE", usage.is_some().then(String::new)),
        ("USAGE", usage),
        ("IF_ENFORCED", refused.is_some().then(String::new)),
        ("REFUSED", refused),
        ("TWINS", template.contains("@TWINS@").then(|| twin_rules(options, &link)).transpose()?),
        ("LINK", Some(link)),
    ];
    Ok(template.split_inclusive('\n').filter_map(|line| fill_line(line, &values)).collect())
}

/// A rule for each URL that has a twin, for servers that cannot check at request time whether a
/// file exists.
fn twin_rules(options: &EdgeOptions<'_>, link: &str) -> Result<String, PublishError> {
    let (folder, mut paths) = (Folder::new(options.root, "/"), Vec::new());
    for name in html_files(options.root)? {
        let spellings = [Some(&*name), directory_of_index(&name).or(name.strip_suffix(".html"))];
        paths.extend(spellings.into_iter().flatten().map(|name| folder.url_path(name)));
    }
    let twin =
        |path: &str| format!("{path}{}.md", if path.ends_with('/') { "index.html" } else { "" });
    // These characters mean something in the servers' own syntax.
    paths.retain(|it| {
        !it.contains(['\'', '*', ':', '$', ';']) && folder.resolve(&twin(it)).is_some()
    });
    Ok(match options.server {
        EdgeServer::Haproxy => {
            paths.iter().map(|path| format!("\n    acl has_twin path -m str '{path}'")).collect()
        }
        EdgeServer::Cloudflare if paths.len() > MAX_CLOUDFLARE_PAGE_RULES => {
            "\n# Cloudflare Pages has no room for a Link rule for each page.".to_owned()
        }
        _ => paths.iter().map(|it| format!("\n{it}\n  Link: <{}>; {link}\n", twin(it))).collect(),
    })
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
