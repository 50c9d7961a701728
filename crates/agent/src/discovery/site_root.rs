//! The part of a site that a URL names, and the one spelling of each URL in it.

use gatepost_site::as_directory;
use url::{Position, Url};

/// Query parameters that only track a visitor or hold a session. So do those that start with `utm_`.
const TRACKING_PARAMETERS: [&str; 9] =
    ["_ga", "_gl", "fbclid", "gclid", "jsessionid", "mc_cid", "mc_eid", "msclkid", "phpsessid"];
/// Extensions of files that hold no text to read, or only repeat pages, as feeds do.
const ASSET_EXTENSIONS: &str = "7z apk atom avi avif bin bmp bz2 css deb dmg doc docx eot epub exe flac gif gz \
    ico inv iso jar jpeg jpg m4a map mov mp3 mp4 msi odt ogg otf pkg png ppt pptx rar rpm rss svg \
    tar tgz tif tiff ttf wasm wav webm webp whl woff woff2 xls xlsx xz zip zst";
const PAGE_EXTENSIONS: &str = "asp aspx htm html jsp md mdx pdf php shtml txt xhtml xml";

/// A directory of one origin.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SiteRoot(Url);

impl SiteRoot {
    /// `/docs` and `/docs/intro.html` both name `/docs/`.
    pub(crate) fn of(url: &Url) -> Self {
        let parent = url.join(".").ok().filter(|_| has_extension(url, PAGE_EXTENSIONS));
        Self(parent.unwrap_or_else(|| as_directory(url)))
    }

    pub(crate) fn url(&self) -> &Url {
        &self.0
    }

    /// The root that is meant, now that its first page has turned out to be at `final_url`. A
    /// redirect that adds a query mostly leads to a sign-in page, and so changes nothing.
    pub(crate) fn after_redirect(&self, final_url: &Url) -> Self {
        let on_new_origin = final_url.join(self.0.path()).map(Self);
        match on_new_origin {
            _ if final_url.query().is_some() && final_url.host() != self.0.host() => self.clone(),
            Ok(root) if root.contains(final_url) => root,
            _ if final_url.query().is_some() => self.clone(),
            _ => final_url.join(".").map_or_else(|_| self.clone(), Self),
        }
    }

    /// The same root under the scheme and the spelling of the host that `url` has, if that is this site's.
    pub(crate) fn spelled_as(&self, url: &Url) -> Self {
        let moved = self.normalize(url).and_then(|_| url.join(self.0.path()).ok());
        moved.map_or_else(|| self.clone(), Self)
    }

    pub(crate) fn contains(&self, url: &Url) -> bool {
        let directory = self.0.path().trim_end_matches('/');
        let below =
            url.path().strip_prefix(directory).filter(|it| it.is_empty() || it.starts_with('/'));
        below.is_some() && url.origin() == self.0.origin()
    }

    /// `url` on the root's own origin, without its fragment and its tracking parameters. It is `None`
    /// for another site. Sites often get the scheme and `www.` wrong when they name their own pages.
    pub(crate) fn normalize(&self, url: &Url) -> Option<Url> {
        let [own, other] =
            [&self.0, url].map(|it| it.host_str().unwrap_or_default().trim_start_matches("www."));
        if own != other || url.port().is_some_and(|port| Some(port) != self.0.port()) {
            return None;
        }
        let is_plain =
            url.query().is_none() && url.fragment().is_none() && !url.path().contains(';');
        if is_plain && url[..Position::BeforePath] == self.0[..Position::BeforePath] {
            return Some(url.clone());
        }
        let is_kept = |pair: &&str| {
            let name = pair.split('=').next().unwrap_or_default().to_ascii_lowercase();
            !name.is_empty() && !name.starts_with("utm_") && !TRACKING_PARAMETERS.contains(&&*name)
        };
        let query =
            Vec::from_iter(url.query().unwrap_or_default().split('&').filter(is_kept)).join("&");
        let mut normalized = self.0.clone();
        normalized.set_path(url.path().split(";jsessionid=").next().unwrap_or_default());
        normalized.set_query(Some(&*query).filter(|it| !it.is_empty()));
        Some(normalized)
    }
}

/// Whether a URL's name shows that it is no page, so that it need not be requested.
pub(crate) fn is_asset(url: &Url) -> bool {
    let name = url.path().rsplit('/').next().unwrap_or_default();
    let is_feed =
        ["atom.xml", "feed.xml", "index.xml", "opensearch.xml", "rss.xml"].contains(&name);
    is_feed
        || name == "robots.txt"
        || name.starts_with("sitemap") && name.ends_with(".xml")
        || has_extension(url, ASSET_EXTENSIONS)
}

fn has_extension(url: &Url, extensions: &str) -> bool {
    let extension = url.path().rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.len() <= 5
        && extensions.split_whitespace().any(|it| it.eq_ignore_ascii_case(extension))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn root(url: &str) -> SiteRoot {
        SiteRoot::of(&url.parse().unwrap())
    }

    #[test]
    fn a_root_is_the_directory_that_a_user_means() {
        for (typed, redirected, expected) in [
            ("https://a.test/docs", "https://a.test/docs/intro", "https://a.test/docs/"),
            ("https://a.test/3.11", "https://a.test/3.11/", "https://a.test/3.11/"),
            ("https://a.test/docs/a.html", "https://a.test/docs/a.html", "https://a.test/docs/"),
            ("http://a.test/", "https://www.a.test/en/", "https://www.a.test/"),
            ("https://a.test/latest/", "https://a.test/v3/intro", "https://a.test/v3/"),
            ("https://a.test/", "https://sso.test/login?next=1", "https://a.test/"),
            ("https://a.test/docs/", "https://a.test/login?next=1", "https://a.test/docs/"),
        ] {
            assert_eq!(
                root(typed).after_redirect(&redirected.parse().unwrap()).0.as_str(),
                expected
            );
        }
        let contains = |url: &str| root("https://a.test/docs").contains(&url.parse().unwrap());
        assert!(contains("https://a.test/docs") && !contains("https://a.test/docs-old/"));
    }

    #[test]
    fn a_url_has_one_spelling() {
        let normalized =
            |url: &str| root("https://a.test/").normalize(&url.parse().unwrap()).map(String::from);
        let tracked = "http://me:pw@www.a.test/a;jsessionid=1?utm_source=x&id=2&PHPSESSID=3#top";
        assert_eq!(normalized(tracked).unwrap(), "https://a.test/a?id=2");
        assert_eq!(
            [normalized("https://b.a.test/"), normalized("https://a.test:8443/")],
            [None, None]
        );
    }
}
