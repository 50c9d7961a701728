//! What the user typed: a site, a folder or a file.

use std::path::{Path, PathBuf};

use gatepost_evidence::FileKind;
use gatepost_text::Input;
use url::{Host, Url};

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Target {
    Site(Url),
    Folder(PathBuf),
    /// With no kind, the name and content decide.
    File(Input, Option<FileKind>),
}

#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum TargetError {
    #[error(
        "{0}: no such file or folder, and not a domain either; give a path, a domain like example.com, or a URL"
    )]
    Unknown(String),
    #[error("{0} is not a valid URL: {1}")]
    InvalidUrl(String, url::ParseError),
    #[error("{0}: only http:// and https:// URLs can be read")]
    Scheme(String),
    #[error("{0} is neither a URL nor a path; a path starts with /")]
    NotUrlOrPath(String),
    #[error("expected a URL like https://example.com")]
    NotUrl,
    #[error(
        "a URL with a user name or password is not supported, since crawlers have none; remove them"
    )]
    Credentials,
}

impl Target {
    /// Such as `https://example.com`, for a site.
    pub fn origin(&self) -> Option<String> {
        if let Self::Site(url) = self { Some(url.origin().ascii_serialization()) } else { None }
    }

    /// A path that exists wins over a domain of the same name.
    pub fn parse(text: &str) -> Result<Self, TargetError> {
        match Path::new(text) {
            _ if text == "-" => Ok(Self::File(Input::Stdin, None)),
            path if path.exists() => Ok(Self::on_disk(path)),
            _ => web_address(text).map(Self::Site),
        }
    }

    pub fn on_disk(path: &Path) -> Self {
        if path.is_dir() {
            Self::Folder(path.to_owned())
        } else {
            Self::File(Input::File(path.to_owned()), None)
        }
    }
}

/// A URL, or a bare domain, which means `https://`.
fn web_address(text: &str) -> Result<Url, TargetError> {
    let text = text.trim();
    let mut url = if text.contains("://") {
        Url::parse(text).map_err(|error| TargetError::InvalidUrl(text.to_owned(), error))?
    } else {
        let is_path = text.starts_with(['/', '.', '~', '\\']) || text.contains('\\');
        let url = Url::parse(&format!("https://{text}"))
            .ok()
            .filter(|url| !is_path && looks_like_a_site(url, text));
        url.ok_or_else(|| TargetError::Unknown(text.to_owned()))?
    };
    if !matches!(url.scheme(), "http" | "https") {
        return Err(TargetError::Scheme(text.to_owned()));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(TargetError::Credentials);
    }
    url.set_fragment(None);
    Ok(url)
}

/// The value of `--base-url`.
pub fn base_url(text: &str) -> Result<Url, TargetError> {
    web_address(text).map_err(|error| {
        if matches!(error, TargetError::Unknown(_)) { TargetError::NotUrl } else { error }
    })
}

/// Refuses what a matcher would silently take for `/`.
pub fn check_url_or_path(text: &str) -> Result<(), TargetError> {
    match Url::parse(text) {
        _ if text.is_empty() || text.starts_with('/') => Ok(()),
        Ok(url) if url.has_host() => Ok(()),
        Err(error) if text.contains("://") => Err(TargetError::InvalidUrl(text.to_owned(), error)),
        _ => web_address(text).map(drop).map_err(|_| TargetError::NotUrlOrPath(text.to_owned())),
    }
}

/// `dist`, `robots.txt` and `404` are mistyped paths, which must not become look-ups.
fn looks_like_a_site(url: &Url, typed: &str) -> bool {
    const FILE_EXTENSIONS: [&str; 7] = ["txt", "text", "html", "htm", "json", "toml", "xml"];
    match url.host() {
        Some(Host::Domain(name)) => match name.trim_end_matches('.').rsplit_once('.') {
            Some((stem, tld)) => {
                let is_label = |label: &str| {
                    !label.is_empty()
                        && label
                            .bytes()
                            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
                };
                stem.split('.').chain([tld]).all(is_label) && !FILE_EXTENSIONS.contains(&tld)
            }
            None => name == "localhost" || url.port().is_some(),
        },
        Some(Host::Ipv4(address)) => typed.starts_with(&address.to_string()),
        Some(Host::Ipv6(_)) => true,
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_domain_means_https() {
        let address = |text| web_address(text).unwrap().to_string();
        assert_eq!(address(" Bücher.test/Docs#top "), "https://xn--bcher-kva.test/Docs");
        assert_eq!(address("localhost:3000"), "https://localhost:3000/");
        assert_eq!(address("HTTP://127.0.0.1"), "http://127.0.0.1/");
    }

    #[test]
    fn a_mistyped_path_is_no_domain() {
        for text in [
            "dist",
            "dist/site",
            "./site.test",
            "/site.test",
            "robots.txt",
            "404",
            "",
            "a b.test",
            "a,test",
            "a..test",
            "https:/a.test",
            "C:\\site",
        ] {
            assert_eq!(web_address(text), Err(TargetError::Unknown(text.to_owned())));
        }
        assert!(matches!(web_address("htps://a.test"), Err(TargetError::Scheme(_))));
        assert_eq!(web_address("https://u:p@a.test"), Err(TargetError::Credentials));
    }
}
