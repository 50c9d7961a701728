//! The endpoint of `[policy.som]`, which answers `?url=PAGE` with that page converted.

use std::sync::Arc;
use std::time::Duration;

use gatepost_publish::SomSettings;
use gatepost_robots::{SomFormat, SomScope};
use hyper::{StatusCode, header};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::convert::{ConvertOptions, converted_page};
use crate::reply::Reply;
use crate::request::ClientRequest;
use crate::state::ServerState;

const DEFAULT_FRESHNESS_SECONDS: u32 = 86_400;

pub(crate) struct SomEndpoint {
    pub path: String,
    settings: SomSettings,
}

impl SomEndpoint {
    pub(crate) fn new(settings: SomSettings) -> Self {
        // Only the path is needed, so any host will do.
        let base = Url::parse("http://site.invalid").expect("it is a URL");
        Self { path: settings.endpoint.resolve(&base).path().to_owned(), settings }
    }

    /// The value of a `Link` header that announces the SOM of `page`.
    pub(crate) fn link(&self, page: &Url) -> String {
        let page = utf8_percent_encode(page.as_str(), NON_ALPHANUMERIC);
        let format = if self.settings.format == SomFormat::Som { "" } else { "&format=SOM/1.0" };
        format!(
            r#"<{}?url={page}{format}>; rel="alternate"; type="application/som+json""#,
            self.path
        )
    }

    pub(crate) async fn reply(
        &self,
        state: &ServerState,
        request: &ClientRequest<'_>,
    ) -> Arc<Reply> {
        let bad_request = |message| Reply::error(StatusCode::BAD_REQUEST, message).into();
        let Some(page) = requested_page(request) else {
            return bad_request("Give ?url= the URL of a page of this site.");
        };
        let Some(options) = self.requested_options(&request.url) else {
            return bad_request("There is no such format or scope.");
        };
        converted_page(state, request, &page, options).await
    }

    /// The policy's settings, which `&format=` and `&scope=` override with known names only.
    fn requested_options(&self, url: &Url) -> Option<ConvertOptions> {
        let SomSettings { format, scope, freshness, token_budget, .. } = &self.settings;
        let format = parameter(url, "format").map_or(format.clone(), |it| SomFormat::named(&it));
        let scope = match parameter(url, "scope") {
            Some(name) => SomScope::named(&name)?,
            None => scope.unwrap_or_default(),
        };
        (!matches!(format, SomFormat::Other(_))).then(|| ConvertOptions {
            format,
            scope,
            max_tokens: token_budget.map(|budget| budget.get() as usize),
            freshness: Duration::from_secs(freshness.unwrap_or(DEFAULT_FRESHNESS_SECONDS).into()),
        })
    }
}

/// The public URL of the page that `?url=` names, if it is on this site.
fn requested_page(request: &ClientRequest<'_>) -> Option<Url> {
    let named = request.url.join(&parameter(&request.url, "url")?).ok()?;
    let is_on_this_site = matches!(named.scheme(), "http" | "https")
        && [request.url.authority(), request.header(header::HOST)].contains(&named.authority());
    let mut page = request.url.clone();
    page.set_path(named.path());
    page.set_query(named.query());
    is_on_this_site.then_some(page)
}

fn parameter(url: &Url, wanted: &str) -> Option<String> {
    url.query_pairs().find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned())
}
