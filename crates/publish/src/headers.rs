//! Header values that `gatepost serve` and the configurations of `gatepost edge` both send.

pub const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
pub const MARKDOWN: &str = "text/markdown; charset=utf-8";
/// `Cache-Control` of robots.txt and llms.txt. Crawlers see a change within minutes, and a cache
/// hides an outage for a day.
pub const CRAWLER_FILE_CACHE_CONTROL: &str =
    "public, max-age=300, stale-while-revalidate=600, stale-if-error=86400";
/// The parameters that follow the URL of a twin, and of llms.txt, in a `Link` header.
pub const TWIN_LINK_PARAMETERS: &str = r#"rel="alternate"; type="text/markdown""#;
pub const LLMS_TXT_LINK_PARAMETERS: &str = r#"rel="describedby""#;
