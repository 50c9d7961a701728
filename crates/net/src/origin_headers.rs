//! Headers that the user adds, such as a token for private documentation. They go to one origin alone.

use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::{Origin, Url};

const MAX_HEADERS: usize = 100;
const MAX_HEADER_BYTES: usize = 16 << 10;
/// The client sets these itself, and another value would break the exchange.
const RESERVED: [HeaderName; 10] = [
    header::ACCEPT_ENCODING,
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::HOST,
    header::IF_MODIFIED_SINCE,
    header::IF_NONE_MATCH,
    header::RANGE,
    header::TE,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];

/// No message holds a header's value, since that may be a secret.
#[derive(Debug, Eq, PartialEq, thiserror::Error)]
pub enum InvalidHeader {
    #[error("expected a name, a colon and a value on one line, like `Authorization: Bearer TOKEN`")]
    Malformed,
    #[error("{0} has no value; if a variable should give it, check that it is set")]
    Empty(HeaderName),
    #[error("{0} is set by gatepost itself; leave it out")]
    Reserved(HeaderName),
    #[error("the User-Agent has a setting of its own (--user-agent)")]
    UserAgent,
    #[error("the limit is {MAX_HEADERS} headers of {} KiB each", MAX_HEADER_BYTES >> 10)]
    PastLimit,
}

/// Its `Debug` form hides the values.
#[derive(Clone, Debug, Default)]
pub struct OriginHeaders(Vec<(Origin, HeaderName, HeaderValue)>);

impl OriginHeaders {
    /// Adds a header, written as `Name: value`, to the requests for the origin of `url`.
    pub fn add(&mut self, url: &Url, line: &str) -> Result<(), InvalidHeader> {
        if self.0.len() == MAX_HEADERS || line.len() > MAX_HEADER_BYTES {
            return Err(InvalidHeader::PastLimit);
        }
        let (name, value) = line.split_once(':').ok_or(InvalidHeader::Malformed)?;
        let name: HeaderName = name.trim().parse().map_err(|_| InvalidHeader::Malformed)?;
        let mut value: HeaderValue = value.trim().parse().map_err(|_| InvalidHeader::Malformed)?;
        value.set_sensitive(true);
        match name {
            header::USER_AGENT => Err(InvalidHeader::UserAgent),
            _ if RESERVED.contains(&name) => Err(InvalidHeader::Reserved(name)),
            _ if value.is_empty() => Err(InvalidHeader::Empty(name)),
            _ => {
                self.0.push((url.origin(), name, value));
                Ok(())
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sets the headers for `url`. They replace the client's own, except that cookies are joined.
    pub(crate) fn apply(&self, url: &Url, headers: &mut HeaderMap) {
        let mut added = HeaderMap::new();
        for (_, name, value) in self.0.iter().filter(|(origin, ..)| *origin == url.origin()) {
            added.append(name, value.clone());
        }
        if added.contains_key(header::COOKIE) {
            let cookies = [&added, &*headers].map(|it| it.get_all(header::COOKIE));
            let cookies = Vec::from_iter(cookies.iter().flatten().map(HeaderValue::as_bytes));
            if let Ok(mut joined) = HeaderValue::from_bytes(&cookies.join(&b"; "[..])) {
                joined.set_sensitive(true);
                added.insert(header::COOKIE, joined);
            }
        }
        headers.extend(added);
    }
}

#[test]
fn headers_reach_their_origin_alone_and_are_never_shown() {
    let (mut own, origin) = (OriginHeaders::default(), "https://a.test/docs".parse().unwrap());
    for line in ["Authorization: Bearer secret", " cookie : a=secret"] {
        own.add(&origin, line).unwrap();
    }
    let sent_to = |url: &str| {
        let mut headers = HeaderMap::from_iter([(header::COOKIE, "b=1".parse().unwrap())]);
        own.apply(&url.parse().unwrap(), &mut headers);
        (headers.len(), headers[header::COOKIE].to_str().unwrap().to_owned())
    };
    assert_eq!(sent_to("https://a.test/other"), (2, "a=secret; b=1".to_owned()));
    for url in ["http://a.test/", "https://a.test:8443/", "https://www.a.test/"] {
        assert_eq!(sent_to(url), (1, "b=1".to_owned()), "{url}");
    }
    assert!(!format!("{own:?}").contains("secret"));
    for line in ["secret", "A: secret\r\nB: c", "Host: secret", "Bearer secret: x", "A:"] {
        assert!(!own.add(&origin, line).unwrap_err().to_string().contains("secret"));
    }
}
