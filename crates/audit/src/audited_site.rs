//! The site that is being audited, and which URLs belong to it.

use gatepost_evidence::FileKind;
use url::{Position, Url};

#[derive(Clone, Debug)]
pub(crate) struct AuditedSite {
    /// The target's origin or, for a folder, the URL at which it will be published.
    pub base: Url,
    pub is_live: bool,
    /// Where llms.txt is really served, if a redirect leads to another host.
    pub moved_to: Option<Url>,
    /// It is set if the live site is a preview, whose links name the production site.
    pub preview: Option<Preview>,
}

/// Two directories that have the same files.
#[derive(Clone, Debug)]
pub(crate) struct Preview {
    pub production: Url,
    pub preview: Url,
}

impl AuditedSite {
    /// The host that is assumed for a file or folder that has no `--base-url`.
    const PLACEHOLDER_HOST: &str = "site.invalid";

    /// The live site at the origin of `url`.
    pub(crate) fn live(url: &Url) -> Self {
        Self {
            base: url.join("/").unwrap_or_else(|_| url.clone()),
            is_live: true,
            moved_to: None,
            preview: None,
        }
    }

    /// A folder or file that is to be published at `base`, if the user has said where.
    pub(crate) fn published_at(base: Option<&Url>) -> Self {
        let placeholder =
            Url::parse(&format!("https://{}/", Self::PLACEHOLDER_HOST)).expect("a valid URL");
        let base = gatepost_site::as_directory(base.unwrap_or(&placeholder));
        Self { base, is_live: false, moved_to: None, preview: None }
    }

    pub(crate) fn url_of(&self, kind: FileKind) -> Url {
        self.base.join(kind.file_name()).unwrap_or_else(|_| self.base.clone())
    }

    /// The URL to request for `url`. That is the preview's own, if `url` names the production site.
    pub(crate) fn to_preview(&self, url: &Url) -> Url {
        let moved =
            self.preview.as_ref().filter(|it| is_same_site(url, &it.production)).and_then(|it| {
                let rest = url[Position::BeforePath..].strip_prefix(it.production.path())?;
                Url::parse(&format!("{}{rest}", it.preview)).ok()
            });
        moved.unwrap_or_else(|| url.clone())
    }

    /// Whether the site's real URL is known.
    pub(crate) fn has_address(&self) -> bool {
        self.base.host_str() != Some(Self::PLACEHOLDER_HOST)
    }

    /// Whether `url` is on the host that the user named, whose robots.txt we need not obey.
    pub(crate) fn is_target(&self, url: &Url) -> bool {
        is_same_site(url, &self.base)
    }

    /// Whether a fault at `url` is the site owner's to fix.
    pub(crate) fn owns(&self, url: &Url) -> bool {
        self.is_target(url) || self.moved_to.as_ref().is_some_and(|moved| is_same_site(url, moved))
    }

    /// Whether `url` is on a host like `docs.` of the site, which is probably the owner's too.
    pub(crate) fn has_subdomain(&self, url: &Url) -> bool {
        let prefix = bare_host(url).strip_suffix(bare_host(&self.base));
        prefix.is_some_and(|prefix| prefix.ends_with('.'))
    }

    /// Whether `url` is on `localhost` although the site itself is not.
    pub(crate) fn leaks_localhost(&self, url: &Url) -> bool {
        url.host_str() == Some("localhost")
            && self.has_address()
            && self.base.domain().is_some_and(|name| !name.ends_with("localhost"))
    }

    /// Formats a URL for a message, as a path alone if the site's real URL is not known.
    pub(crate) fn show(&self, url: &Url) -> String {
        let is_placeholder = url.host_str() == Some(Self::PLACEHOLDER_HOST);
        if is_placeholder { url[Position::BeforePath..].to_owned() } else { url.to_string() }
    }
}

/// Whether two URLs have the same host, with or without `www.`, and the same or the default port.
fn is_same_site(one: &Url, other: &Url) -> bool {
    bare_host(one) == bare_host(other) && one.port() == other.port()
}

fn bare_host(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.strip_prefix("www.").unwrap_or(host)
}
