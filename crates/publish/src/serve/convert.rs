//! A page in another form: the SOM endpoint, twins, and `Accept: text/markdown`.

use std::sync::Arc;
use std::time::Duration;

use gatepost_evidence::{FileKind, Headers};
use gatepost_page::{Coverage, Document, decode_html, fitting_start};
use gatepost_robots::{Fetch, Options, Robots, SomFormat, SomScope};
use hyper::StatusCode;
use hyper::header::{self, HeaderName};
use url::Url;

use super::reply::{Reply, is_html};
use super::site::{Backend, Site};
use super::visit::Visit;
use crate::headers::{MARKDOWN, PLAIN};

const DEFAULT_FRESHNESS: u32 = 86_400;
/// A folder is cheap to read again, and its owner expects to see a change at once.
const FOLDER_KEPT_FOR: Duration = Duration::from_secs(2);
const TWIN_FRESHNESS: u32 = 300;
const CUT_MARK: &str = "\n[The rest is beyond the token budget.]\n";
const CUT_MARK_TOKENS: usize = 10;
/// What a page says about its use holds for its copies too.
const PASSED_ON: [&str; 5] =
    ["content-signal", "content-usage", "tdm-policy", "tdm-reservation", "x-robots-tag"];

#[derive(Clone, Debug)]
pub(super) struct Form {
    format: SomFormat,
    scope: SomScope,
    max_tokens: Option<usize>,
    /// In seconds.
    freshness: u32,
}

impl Form {
    pub(super) const TWIN: Self = Self {
        format: SomFormat::Markdown,
        scope: SomScope::MainContent,
        max_tokens: None,
        freshness: TWIN_FRESHNESS,
    };

    fn of(&self, document: &Document) -> (&'static str, String) {
        let coverage = match self.scope {
            SomScope::FullPage => Coverage::FullPage,
            SomScope::ArticleBody => Coverage::ArticleBody,
            _ => Coverage::MainContent,
        };
        let cut = |text: String| match self
            .max_tokens
            .filter(|&most| fitting_start(&text, 0, most) < text.len())
        {
            Some(most) => {
                text[..fitting_start(&text, 0, most.saturating_sub(CUT_MARK_TOKENS))].to_owned()
                    + CUT_MARK
            }
            None => text,
        };
        match self.format {
            SomFormat::Markdown => (MARKDOWN, cut(document.to_markdown(coverage))),
            SomFormat::AccessibilityTree => {
                (PLAIN, cut(document.to_som(coverage).to_accessibility_tree()))
            }
            _ => {
                let som = document.to_som(coverage);
                (
                    "application/som+json",
                    self.max_tokens.map_or_else(|| som.to_json(), |most| som.to_json_within(most)),
                )
            }
        }
    }
}

impl Site {
    pub(super) async fn som(&self, visit: &Visit<'_>, settings: &crate::policy::Som) -> Arc<Reply> {
        let parameter = |wanted: &str| {
            visit.url.query_pairs().find(|(name, _)| name == wanted).map(|(_, value)| value)
        };
        let is_ours = |page: &Url| {
            matches!(page.scheme(), "http" | "https")
                && [visit.url.authority(), visit.host].contains(&page.authority())
        };
        let Some(page) =
            parameter("url").and_then(|page| visit.url.join(&page).ok()).filter(is_ours)
        else {
            return Reply::error(
                StatusCode::BAD_REQUEST,
                "Give ?url= the URL of a page of this site.",
            )
            .into();
        };
        let format =
            parameter("format").map_or(settings.format.0.clone(), |name| SomFormat::named(&name));
        let scope = parameter("scope")
            .map_or(Some(settings.scope.as_ref().map(|it| it.0).unwrap_or_default()), |name| {
                SomScope::named(&name)
            });
        let Some(scope) = scope.filter(|_| !matches!(format, SomFormat::Other(_))) else {
            return Reply::error(StatusCode::BAD_REQUEST, "There is no such format or scope.")
                .into();
        };
        let max_tokens = settings.token_budget.map(|budget| budget.get() as usize);
        let form = Form {
            format,
            scope,
            max_tokens,
            freshness: settings.freshness.unwrap_or(DEFAULT_FRESHNESS),
        };
        let mut ours = visit.url.clone();
        ours.set_path(page.path());
        ours.set_query(page.query());
        self.converted(visit, &ours, form).await
    }

    /// A page that is no 200 keeps its status.
    pub(super) async fn converted(&self, visit: &Visit<'_>, page: &Url, form: Form) -> Arc<Reply> {
        if let Some(refusal) = self.refusal_of_page(visit, page).await {
            return refusal.into();
        }
        let key =
            format!("{} {} {:?} {page}", form.format.name(), form.scope.name(), form.max_tokens);
        self.cache.get(&key, || self.convert(page, form)).await
    }

    pub(super) async fn refusal_of_page(&self, visit: &Visit<'_>, page: &Url) -> Option<Reply> {
        let file = self.file(FileKind::Robots, &FileKind::Robots.at_root_of(page)).await;
        let robots = rules_in(&file);
        if robots.is_unreachable() || file.status.is_redirection() {
            return Some(Reply::error(
                StatusCode::SERVICE_UNAVAILABLE,
                "Without robots.txt, what may be converted is unknown.",
            ));
        }
        let rules = robots.for_agent_or_fallback(visit.tokens());
        let is_open = [page, &super::visit::normalised(page)]
            .into_iter()
            .all(|url| rules.is_allowed(url.as_str()) && !self.policy.closes(url));
        self.refusal_by_signature(visit, page).or((!is_open)
            .then(|| Reply::error(StatusCode::FORBIDDEN, "robots.txt disallows that page.")))
    }

    async fn convert(&self, page: &Url, form: Form) -> (Reply, Duration) {
        let loaded = self.load(page).await;
        let refused = |status, why| (Reply::error(status, why), Duration::ZERO);
        match loaded.status {
            StatusCode::OK
                if is_html(&loaded.headers)
                    && !["/404", "/404.html"].contains(&page.path())
                    && !self.is_closed_under_its_own_name(page).await => {}
            StatusCode::OK => {
                return refused(
                    StatusCode::NOT_FOUND,
                    "That is no HTML page that may be converted.",
                );
            }
            status if status.is_client_error() || status.is_server_error() => {
                return refused(status, "The page is not served.");
            }
            _ => {
                return refused(
                    StatusCode::NOT_FOUND,
                    "The page redirects; ask for where it leads.",
                );
            }
        }
        let (is_private, excluded) =
            (loaded.is_private() || loaded.must_be_asked_anew(), self.policy.excluded().to_vec());
        let headers = Headers::from_iter(
            loaded.headers.iter().filter_map(|(name, value)| Some((name, value.to_str().ok()?))),
        );
        let (url, charset, freshness) =
            (page.clone(), headers.charset().map(str::to_owned), form.freshness);
        let work = move || {
            let mut document =
                Document::parse(&decode_html(&loaded.body, charset.as_deref()), &url).ok()?;
            document.exclude(&excluded);
            let marks = document.head.metas.iter().filter_map(|(name, content)| {
                let name = if name == "robots" { "x-robots-tag" } else { name };
                Some((*PASSED_ON.iter().find(|it| **it == name)?, content.clone()))
            });
            Some((form.of(&document), Vec::from_iter(marks.take(PASSED_ON.len()))))
        };
        let _seat = self.converters.acquire().await;
        let Some(((content_type, text), metas)) =
            tokio::task::spawn_blocking(work).await.ok().flatten()
        else {
            return refused(
                StatusCode::UNPROCESSABLE_ENTITY,
                "The page is beyond the limits of size or nesting.",
            );
        };
        // Half the time here and half in the client, so that no copy is ever older than promised.
        let half = Duration::from_secs((freshness / 2).into());
        let cache_control = if is_private {
            "private, no-store".to_owned()
        } else {
            format!("public, max-age={}", half.as_secs())
        };
        let mut reply = Reply::ok(content_type, &cache_control, text)
            .with(header::LINK, &format!(r#"<{page}>; rel="canonical""#));
        for (name, value) in metas {
            reply = reply.with(HeaderName::from_static(name), &value);
        }
        for name in PASSED_ON {
            reply = headers
                .all(name)
                .fold(reply, |reply, value| reply.with(HeaderName::from_static(name), value));
        }
        let lifetime = Duration::from_secs(freshness.into()) / 2;
        (
            reply,
            match self.backend {
                _ if is_private => Duration::ZERO,
                Backend::Folder(_) => lifetime.min(FOLDER_KEPT_FOR),
                Backend::Origin(_) => lifetime,
            },
        )
    }

    /// `/secret` must not reach a `/secret.html` that is closed to everyone.
    async fn is_closed_under_its_own_name(&self, page: &Url) -> bool {
        let Backend::Folder(folder) = &self.backend else { return false };
        let Some(own) = folder.own_url(page).filter(|own| own.path() != page.path()) else {
            return false;
        };
        let file = self.file(FileKind::Robots, &FileKind::Robots.at_root_of(page)).await;
        let is_open =
            |url: &Url| rules_in(&file).is_allowed("*", url.as_str()) && !self.policy.closes(url);
        is_open(page) && !is_open(&own)
    }
}

fn rules_in(file: &Reply) -> &Robots {
    file.rules.get_or_init(|| {
        Robots::from_fetch(
            Fetch::Response { status: file.status.as_u16(), body: &file.body },
            Options::new(),
        )
    })
}
