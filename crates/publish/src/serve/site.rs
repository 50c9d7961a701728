//! Which request gets what.

use std::net::IpAddr;
use std::path::PathBuf;

use gatepost_crawlers::Registry;
use gatepost_evidence::FileKind;
use gatepost_llms::{pages_of_twin, twins};
use gatepost_net::RelayedBody;
use gatepost_robots::SomFormat;
use http_body_util::{BodyExt, Limited};
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::sync::Semaphore;
use url::Url;

use super::cache::Cache;
use super::convert::Form;
use super::folder::Folder;
use super::origin::Origin;
use super::record::{Log, Metrics};
use super::reply::{Reply, Response, append, is_html, make_private};
use super::signatures::{Signature, Verifier};
use super::visit::{Visit, normalised};
use crate::headers::{LLMS_LINK, TWIN_RELATION};
use crate::{Policy, PublishError};

const MAX_REQUEST_BYTES: usize = 100 << 20;
const WANTED_SIGNATURE: &str =
    r#"sig1=("@authority" "signature-agent";key="sig1");created;expires;tag="web-bot-auth""#;

pub(super) enum Backend {
    Folder(Folder),
    Origin(Box<Origin>),
}

pub(super) struct Site {
    pub backend: Backend,
    pub base: Option<Url>,
    pub policy: Policy,
    pub registry: Registry,
    pub refused_tokens: Vec<String>,
    pub usage: Option<HeaderValue>,
    pub som_path: Option<String>,
    pub state_dir: PathBuf,
    pub cache: Cache,
    pub converters: Semaphore,
    pub verifier: Verifier,
    pub log: Option<Log>,
    pub metrics: Metrics,
    pub warn: fn(&PublishError),
}

impl Site {
    pub(super) async fn handle(&self, request: hyper::Request<Incoming>, peer: IpAddr) -> Response {
        let (head, body) = request.into_parts();
        let Some(mut visit) = Visit::of(&head, peer, self.base.as_ref()) else {
            return Reply::error(StatusCode::BAD_REQUEST, "The request names no host, or no path.")
                .answer(&head.headers);
        };
        visit.signature = self.verifier.verify(&visit).await;
        let body =
            (!body.is_end_stream()).then(|| Limited::new(body, MAX_REQUEST_BYTES).boxed_unsync());
        let (kind, mut response) = self.route(&visit, body).await;
        if let Some(usage) = &self.usage {
            response
                .headers_mut()
                .entry(HeaderName::from_static("content-usage"))
                .or_insert(usage.clone());
        }
        // Or a shared cache would hand it to those who have no signature.
        if matches!(visit.signature, Signature::Verified(_))
            && !self.policy.require_signature.is_empty()
        {
            make_private(response.headers_mut());
        }
        self.metrics.add(kind, &visit.signature, &response);
        self.log.iter().for_each(|log| log.add(&visit, &response));
        response
    }

    /// With what kind of request it was.
    async fn route(
        &self,
        visit: &Visit<'_>,
        body: Option<RelayedBody>,
    ) -> (&'static str, Response) {
        let (path, headers) = (visit.url.path(), &visit.head.headers);
        let file = (path == "/robots.txt")
            .then_some(FileKind::Robots)
            .or(path.ends_with("/llms.txt").then_some(FileKind::Llms));
        if let Some(kind) = file.filter(|_| visit.is_read_only()) {
            return (
                kind.file_name().trim_end_matches(".txt"),
                self.file(kind, &visit.url).await.answer(headers),
            );
        }
        let is_blocked = !self.refused_tokens.is_empty()
            && visit
                .tokens()
                .any(|token| self.refused_tokens.iter().any(|it| it.eq_ignore_ascii_case(token)));
        let blocked = is_blocked.then(|| {
            Reply::error(StatusCode::FORBIDDEN, "This crawler is not let in; see /robots.txt.")
        });
        if let Some(refusal) = blocked.or_else(|| self.refusal_by_signature(visit, &visit.url)) {
            return ("refused", refusal.answer(headers));
        }
        match &self.policy.som {
            Some(som) if visit.is_read_only() && self.som_path.as_deref() == Some(path) => {
                ("som", self.som(visit, som).await.answer(headers))
            }
            _ if visit.is_read_only() && path.ends_with(".md") => {
                ("twin", Box::pin(self.twin(visit)).await)
            }
            _ => ("page", Box::pin(self.page(visit, body)).await),
        }
    }

    /// The site's own, or else one made from its page.
    async fn twin(&self, visit: &Visit<'_>) -> Response {
        let (mut response, pages) =
            (self.pass_on(visit, &visit.url, None).await, pages_of_twin(&visit.url));
        if let Some(refusal) = pages.iter().find_map(|page| self.refusal_by_signature(visit, page))
        {
            return refusal.answer(&visit.head.headers);
        }
        if response.status() == StatusCode::NOT_FOUND
            || response.status().is_success() && is_html(response.headers())
        {
            for page in &pages {
                let made = self.converted(visit, page, Form::TWIN).await;
                if made.status != StatusCode::NOT_FOUND {
                    return made.answer(&visit.head.headers);
                }
            }
        } else if let Some(page) = pages.iter().rev().find(|page| self.is_in_folder(page)) {
            append(response.headers_mut(), header::LINK, &format!(r#"<{page}>; rel="canonical""#));
        }
        response
    }

    async fn page(&self, visit: &Visit<'_>, body: Option<RelayedBody>) -> Response {
        // A query means nothing to a file.
        let mut page = visit.url.clone();
        page.set_query(visit.url.query().filter(|_| matches!(self.backend, Backend::Origin(_))));
        let twins = twins(&page);
        let published =
            twins.iter().find(|twin| self.is_in_folder(twin) && self.is_in_folder(&visit.url));
        let markdown = match published {
            // A page for one visitor stays HTML, so that it never comes near the cache.
            _ if !visit.prefers_markdown() || !visit.is_read_only() || !visit.is_anonymous() => {
                None
            }
            Some(twin) => Some(self.pass_on(visit, twin, None).await),
            None => Some(self.converted(visit, &visit.url, Form::TWIN).await)
                .filter(|made| made.status.is_success())
                .map(|made| made.answer(&visit.head.headers)),
        };
        let is_markdown = markdown.is_some();
        let mut response = match markdown {
            Some(response) => response,
            None => self.pass_on(visit, &visit.url, body).await,
        };
        if is_markdown || is_html(response.headers()) {
            append(response.headers_mut(), header::VARY, "Accept");
            if response.status() == StatusCode::OK && visit.is_read_only() {
                append(
                    response.headers_mut(),
                    header::LINK,
                    &self.links(visit, published.or(twins.first())).await,
                );
            }
        }
        response
    }

    /// Only to what will be served.
    async fn links(&self, visit: &Visit<'_>, twin: Option<&Url>) -> String {
        let may_convert =
            visit.is_anonymous() && self.refusal_of_page(visit, &visit.url).await.is_none();
        let twin = twin
            .filter(|twin| may_convert || self.is_in_folder(twin))
            .map(|twin| format!("<{twin}>; {TWIN_RELATION}"));
        let som = self.policy.som.as_ref().zip(self.som_path.as_ref()).filter(|_| may_convert).map(
            |(som, path)| {
                let format = if som.format.0 == SomFormat::Som { "" } else { "&format=SOM/1.0" };
                format!(
                    r#"<{path}?url={}{format}>; rel="alternate"; type="application/som+json""#,
                    utf8_percent_encode(visit.url.as_str(), NON_ALPHANUMERIC)
                )
            },
        );
        let has_llms = self
            .file(FileKind::Llms, &FileKind::Llms.at_root_of(&visit.url))
            .await
            .status
            .is_success();
        Vec::from_iter([twin, som, has_llms.then(|| LLMS_LINK.to_owned())].into_iter().flatten())
            .join(", ")
    }

    pub(super) fn needs_signature(&self, url: &Url) -> bool {
        let own =
            || if let Backend::Folder(folder) = &self.backend { folder.own_url(url) } else { None };
        !self.policy.require_signature.is_empty()
            && [Some(url.clone()), Some(normalised(url)), own()]
                .iter()
                .flatten()
                .any(|url| self.policy.needs_signature(url))
    }

    pub(super) fn refusal_by_signature(&self, visit: &Visit<'_>, url: &Url) -> Option<Reply> {
        (!matches!(visit.signature, Signature::Verified(_)) && self.needs_signature(url)).then(
            || {
                Reply::error(
                    StatusCode::FORBIDDEN,
                    "This needs a Web Bot Auth signature that verifies.",
                )
                .with(HeaderName::from_static("accept-signature"), WANTED_SIGNATURE)
            },
        )
    }

    fn is_in_folder(&self, url: &Url) -> bool {
        matches!(&self.backend, Backend::Folder(folder) if folder.find(url).is_some())
    }

    /// Whole, and for nobody in particular.
    pub(super) async fn load(&self, url: &Url) -> Reply {
        match &self.backend {
            Backend::Folder(folder) => folder.load(url),
            Backend::Origin(origin) => {
                let mut reply = origin.load(url).await;
                origin.keep_redirect_here(&mut reply.headers, url);
                reply
            }
        }
    }

    async fn pass_on(&self, visit: &Visit<'_>, url: &Url, body: Option<RelayedBody>) -> Response {
        let (method, headers) = (&visit.head.method, &visit.head.headers);
        match &self.backend {
            Backend::Folder(folder) => folder.serve(method, url, headers).await,
            Backend::Origin(origin) => origin.forward(method, url, headers, body, visit.peer).await,
        }
    }
}
