//! Says what kind of page a request for one of the files was redirected to.

use url::Url;

use crate::content::words;
use crate::{BodyFormat, Content, Exchange, Reason};

/// The marks of a page that stands between a visitor and a site.
struct Interstitial {
    reason: Reason,
    /// First labels of a host, and last two labels, such as `consent` and `okta.com`.
    hosts: &'static [&'static str],
    /// Path segments, without their punctuation and extension.
    segments: &'static [&'static str],
    /// How its title begins.
    titles: &'static [&'static str],
}

#[rustfmt::skip]
const INTERSTITIALS: [Interstitial; 2] = [
    Interstitial {
        reason: Reason::Consent,
        hosts: &["consent", "cookiewall", "guce", "myprivacy"],
        segments: &[
            "collectconsent", "consent", "consentwall", "cookieconsent", "cookiegate", "cookiewall",
            "gdprconsent", "privacygate", "privacywall", "zustimmung",
        ],
        titles: &[
            "before you continue", "bevor sie", "consent", "cookie consent", "we value your privacy",
            "your privacy",
        ],
    },
    Interstitial {
        reason: Reason::SignIn,
        hosts: &[
            "accounts", "adfs", "auth", "idp", "login", "signin", "sso", "auth0.com",
            "cloudflareaccess.com", "okta.com", "onelogin.com",
        ],
        segments: &[
            "adfs", "anmelden", "auth", "authorize", "connexion", "login", "logon", "oauth", "oauth2",
            "password", "saml", "saml2", "servicelogin", "signin", "sso", "ssoapi", "wplogin",
        ],
        titles: &["anmelden", "connexion", "iniciar sesión", "log in", "login", "sign in", "ログイン", "登录"],
    },
];

impl Exchange {
    /// Whether the redirects ended at a page, and not at a text file or at the same name elsewhere.
    pub(crate) fn was_sent_to_a_page(&self) -> bool {
        !self.hops.is_empty() && self.is_other_page(self.last_url())
    }

    /// `Consent` or `SignIn`, if the redirects ended at such a page. Its URL is enough, since
    /// robots.txt often disallows the page.
    pub(crate) fn interstitial(&self, content: Option<&Content<'_>>) -> Option<Reason> {
        if !self.was_sent_to_a_page() || matches!(self.status(), Some(404 | 410)) {
            return None;
        }
        let url = self.last_url();
        let other_host = url.domain().filter(|&host| Some(host) != self.request.url.domain());
        let segments = Vec::from_iter(url.path().split('/').map(|segment| {
            let stem = segment.split(['.', ';']).next().unwrap_or_default();
            String::from_iter(words(stem)).to_ascii_lowercase()
        }));
        let page = content.filter(|it| it.format == BodyFormat::Html && self.success().is_some());
        let title = page.map(|page| page.outline().title.to_lowercase()).unwrap_or_default();
        let is_host = |host: &str, mark: &str| {
            host.split('.').next() == Some(mark)
                || mark.contains('.') && host.strip_suffix(mark).is_some_and(|it| it.ends_with('.'))
        };
        let is_title = |start: &&str| {
            title.strip_prefix(start).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
        };
        let found = INTERSTITIALS.iter().find(|marks| {
            other_host.is_some_and(|host| marks.hosts.iter().any(|mark| is_host(host, mark)))
                || segments.iter().any(|segment| marks.segments.contains(&segment.as_str()))
                || marks.titles.iter().any(is_title)
        });
        let asks_for_password = |page: &Content<'_>| {
            page.is_thin() && url.path() != "/" && page.text.contains("type=\"password\"")
        };
        found.map(|it| it.reason).or(page.is_some_and(asks_for_password).then_some(Reason::SignIn))
    }

    /// The same file at the site's other origin, if a redirect led there but dropped the path. Many
    /// registrars send every path of a bare name to `https://www.NAME/`.
    pub fn url_with_dropped_path(&self) -> Option<Url> {
        let asked = &self.request.url;
        let bare = |url: &Url| url.domain().map(|host| host.trim_start_matches("www.").to_owned());
        let is_own_other_origin = |url: &&Url| {
            url.origin() != asked.origin()
                && matches!(url.scheme(), "http" | "https")
                && bare(url) == bare(asked)
        };
        if !self.was_sent_to_a_page() {
            return None;
        }
        let mut targets = self.hops.iter().filter_map(|hop| hop.target.as_ref());
        let page = targets.rfind(is_own_other_origin)?;
        let file = page.join(asked.path()).ok()?;
        self.hops.iter().all(|hop| hop.url != file).then_some(file)
    }

    /// Where the redirects led, even if the last one was not followed.
    fn last_url(&self) -> &Url {
        let unfollowed = self.hops.last().filter(|_| self.failed_on_a_hop());
        unfollowed.and_then(|hop| hop.target.as_ref()).unwrap_or(self.final_url())
    }

    fn is_other_page(&self, url: &Url) -> bool {
        let path = url.path().trim_end_matches('/').to_ascii_lowercase();
        !(path.ends_with(".txt") || path.ends_with(".md") || url.path() == self.request.url.path())
    }
}
