//! `gatepost edge`: one behaviour, in each server's words. A line of a template that names a value
//! which the policy lacks is left out.

use std::net::SocketAddr;
use std::path::Path;

use gatepost_crawlers::Registry;
use gatepost_robots::UsageField;
use url::Url;

use crate::generate::scan::{page_paths, url_of};
use crate::headers::{FILE_CACHE, LLMS_LINK, MARKDOWN, PLAIN, TWIN_RELATION};
use crate::{Policy, PublishError};

/// What may stand in a path that is repeated in a header.
const PATH_CHARS: &str = "[A-Za-z0-9%._~+,=@:/()!&*-]";
/// Cloudflare Pages reads 100 rules, and the template has its own.
const MAX_PAGE_RULES: usize = 90;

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

pub struct Edge<'a> {
    pub server: EdgeServer,
    pub policy: &'a Policy,
    pub registry: &'a Registry,
    /// The built site, where the server will find it.
    pub root: &'a Path,
    pub listen: SocketAddr,
    /// For HAProxy, which serves no files itself.
    pub upstream: SocketAddr,
    pub log: Option<&'a Path>,
}

impl Edge<'_> {
    pub fn config(&self) -> Result<String, PublishError> {
        let (template, usual_log) = match self.server {
            EdgeServer::Nginx => (include_str!("nginx.conf"), "/var/log/nginx/crawler-files.log"),
            EdgeServer::Caddy => (include_str!("Caddyfile"), "/var/log/caddy/crawler-files.log"),
            EdgeServer::Haproxy => (include_str!("haproxy.cfg"), "/dev/log"),
            EdgeServer::Apache => {
                (include_str!("apache.conf"), "/var/log/apache2/crawler-files.log")
            }
            EdgeServer::Netlify | EdgeServer::Cloudflare => (include_str!("headers.txt"), "/"),
        };
        let tokens = self.policy.refused_tokens(self.registry).join("|").replace('.', "[.]");
        let link = format!("{TWIN_RELATION}, {LLMS_LINK}");
        let values = [
            ("ROOT", template.contains("@ROOT@").then(|| plain_path(self.root)).transpose()?),
            ("LOG", Some(plain_path(self.log.unwrap_or(Path::new(usual_log)))?)),
            ("LISTEN", Some(self.listen.to_string())),
            ("ADDRESS", Some(self.listen.ip().to_string())),
            ("PORT", Some(self.listen.port().to_string())),
            ("UPSTREAM", Some(self.upstream.to_string())),
            ("PLAIN", Some(PLAIN.to_owned())),
            ("MARKDOWN", Some(MARKDOWN.to_owned())),
            ("CACHE", Some(FILE_CACHE.to_owned())),
            ("PATH_CHARS", Some(PATH_CHARS.to_owned())),
            ("USAGE", self.policy.usage.statement(UsageField::ContentUsage)),
            // A token is whole between the marks that part a User-Agent, and not within a URL or another name.
            ("REFUSED", (!tokens.is_empty()).then(|| format!("(^|[ (;,])({tokens})([/ ;),]|$)"))),
            ("IF_USAGE", self.policy.usage.stated().first().map(|_| String::new())),
            ("IF_ENFORCED", (!tokens.is_empty()).then(String::new)),
            ("TWINS", template.contains("@TWINS@").then(|| self.twin_rules(&link)).transpose()?),
            ("LINK", Some(link)),
        ];
        Ok(template.split_inclusive('\n').filter_map(|line| fill(line, &values)).collect())
    }

    /// For servers that cannot look for a file as they answer.
    fn twin_rules(&self, link: &str) -> Result<String, PublishError> {
        let base = Url::parse("http://site.invalid").expect("it is a URL");
        let mut paths = Vec::new();
        for page in page_paths(self.root)? {
            let folder = page
                .strip_suffix("index.html")
                .filter(|rest| rest.is_empty() || rest.ends_with('/'));
            let clean = page.strip_suffix(".html").filter(|_| folder.is_none());
            let forms = [
                (Some(page.as_str()), page.as_str()),
                (folder, &page),
                (clean, clean.unwrap_or_default()),
            ];
            let with_twin = forms
                .into_iter()
                .filter(|(_, twin)| self.root.join(format!("{twin}.md")).is_file());
            paths.extend(
                with_twin.filter_map(|(form, _)| Some(url_of(&base, form?).path().to_owned())),
            );
        }
        paths.retain(|path| !path.contains(['\'', '*', ':', '$', ';']));
        let header_rule = |path: &String| {
            format!(
                "\n{path}\n  Link: <{path}{}.md>; {link}\n",
                if path.ends_with('/') { "index.html" } else { "" }
            )
        };
        Ok(match self.server {
            EdgeServer::Haproxy => paths
                .iter()
                .map(|path| format!("\n    acl has_twin path -m str '{path}'"))
                .collect(),
            EdgeServer::Cloudflare if paths.len() > MAX_PAGE_RULES => {
                "\n# Cloudflare Pages has no room for a Link rule for each page.".to_owned()
            }
            _ => paths.iter().map(header_rule).collect(),
        })
    }
}

/// In one pass, so that no value is taken for a name.
fn fill(line: &str, values: &[(&str, Option<String>)]) -> Option<String> {
    let (mut filled, mut rest) = (String::new(), line);
    while let Some((before, after)) = rest.split_once('@') {
        filled.push_str(before);
        let named = after.split_once('@').and_then(|(name, after)| {
            Some((values.iter().find(|(known, _)| *known == name)?, after))
        });
        let (value, after) = named
            .map_or(Some(("@", after)), |((_, value), after)| Some((value.as_deref()?, after)))?;
        filled.push_str(value);
        rest = after;
    }
    Some(filled + rest)
}

/// Each server has its own marks for variables and quotes, so none is let through.
fn plain_path(path: &Path) -> Result<String, PublishError> {
    let text = std::path::absolute(path)
        .unwrap_or(path.to_owned())
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/");
    if text.chars().all(|c| c.is_alphanumeric() || " /._-+@:".contains(c)) {
        Ok(text)
    } else {
        Err(PublishError::UnsafePath(text))
    }
}
