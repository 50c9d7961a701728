//! Routes each request, and adds the headers that every response gets.

use std::net::IpAddr;

use gatepost_evidence::FileKind;
use gatepost_llms::{candidates, pages_of_twin, twins};
use gatepost_metrics::Monitored;
use gatepost_net::RelayedBody;
use gatepost_publish::headers::{LLMS_TXT_LINK_PARAMETERS, TWIN_LINK_PARAMETERS};
use gatepost_robots::UsageField;
use gatepost_site::is_private_path;
use http_body_util::{BodyExt, Limited};
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use hyper::header::{self, HeaderValue};
use url::Url;

use crate::access_log::AccessLog;
use crate::convert::{ConvertOptions, converted_page};
use crate::metrics::RequestKind;
use crate::reply::{Reply, Response, append_header, is_html, make_private};
use crate::request::ClientRequest;
use crate::signatures::SignatureVerifier;
use crate::som_endpoint::SomEndpoint;
use crate::state::ServerState;
use crate::{access, crawler_files};

const MAX_REQUEST_BODY_BYTES: usize = 100 << 20;
/// How many folders above a page are searched for its llms.txt.
const MAX_SCOPE_DEPTH: usize = 12;

pub(crate) struct Handler {
    state: ServerState,
    base: Option<Url>,
    verifier: SignatureVerifier,
    pub log: Option<AccessLog>,
    // The fields below are precomputed from the policy.
    enforced_tokens: Vec<String>,
    content_usage: Option<HeaderValue>,
    som_endpoint: Option<SomEndpoint>,
}

impl Handler {
    pub(crate) fn new(
        state: ServerState,
        base: Option<Url>,
        verifier: SignatureVerifier,
        log: Option<AccessLog>,
    ) -> Self {
        let tokens = state.policy.enforced_tokens(&state.registry);
        let usage = state.policy.usage_statement(UsageField::ContentUsage);
        Self {
            enforced_tokens: tokens.into_iter().map(str::to_owned).collect(),
            content_usage: usage.and_then(|usage| usage.parse().ok()),
            som_endpoint: state.policy.som.clone().map(SomEndpoint::new),
            state,
            base,
            verifier,
            log,
        }
    }

    pub(crate) async fn handle(
        &self,
        incoming: hyper::Request<Incoming>,
        peer: IpAddr,
    ) -> Response {
        let (head, body) = incoming.into_parts();
        let Some(mut request) = ClientRequest::new(&head, peer, self.base.as_ref()) else {
            return Reply::error(StatusCode::BAD_REQUEST, "The request names no host, or no path.")
                .to_response(&head.headers);
        };
        request.signature = self.verifier.verify(&head, &request.url).await;
        let body = (!body.is_end_stream())
            .then(|| Limited::new(body, MAX_REQUEST_BODY_BYTES).boxed_unsync());
        let (kind, mut response) = self.route(&request, body).await;
        if let Some(usage) = &self.content_usage {
            response.headers_mut().entry("content-usage").or_insert_with(|| usage.clone());
        }
        // A shared cache must not give a signed client's response to one that has no signature.
        if request.is_verified() && self.state.policy.has_signature_rules() {
            make_private(response.headers_mut());
        }
        self.state.metrics.count_request(kind, &request.signature, response.status());
        self.log.iter().for_each(|log| log.add(&request, &response));
        response
    }

    async fn route(
        &self,
        request: &ClientRequest<'_>,
        body: Option<RelayedBody>,
    ) -> (RequestKind, Response) {
        let (state, url, headers) = (&self.state, &request.url, request.headers());
        let kind = match url.path() {
            _ if !request.is_get_or_head() => RequestKind::Page,
            "/robots.txt" => RequestKind::Robots,
            path if path.ends_with("/llms.txt") => RequestKind::Llms,
            path if self.som_endpoint.as_ref().is_some_and(|it| it.path == path) => {
                RequestKind::Som
            }
            path if path.ends_with(".md") => RequestKind::Twin,
            _ => RequestKind::Page,
        };
        // A blocked crawler may read these files, since that is how it learns of the block.
        let refusal = match kind {
            RequestKind::Robots | RequestKind::Llms if crawler_files::is_root_file(url) => None,
            RequestKind::Llms => access::check_signature(state, request, url),
            _ => access::check_user_agent(&self.enforced_tokens, request)
                .or_else(|| access::check_signature(state, request, url)),
        };
        // A sidecar's origin may well serve private files, so requests for them never reach it.
        let is_private = || state.backend.folder().is_none() && is_private_path(url.path());
        if let Some(refusal) = refusal.or_else(|| is_private().then(Reply::not_found)) {
            return (RequestKind::Refused, refusal.to_response(headers));
        }
        let reply = match (kind, &self.som_endpoint) {
            (RequestKind::Robots, _) => crawler_files::get(state, FileKind::Robots, url).await,
            (RequestKind::Llms, _) => crawler_files::get(state, FileKind::Llms, url).await,
            (RequestKind::Som, Some(endpoint)) => endpoint.reply(state, request).await,
            // These futures are large, so they are boxed to keep the other routes fast.
            (RequestKind::Twin, _) => return (kind, Box::pin(self.serve_twin(request)).await),
            _ => return (kind, Box::pin(self.serve_page(request, body)).await),
        };
        (kind, reply.to_response(headers))
    }

    /// Gives the site's own twin if it has one, and else converts the page.
    async fn serve_twin(&self, request: &ClientRequest<'_>) -> Response {
        let (state, pages) = (&self.state, pages_of_twin(&request.url));
        let mut response = state.backend.forward(request, &request.url, None).await;
        // Some origins answer every unknown path with an HTML page.
        let has_no_twin = response.status() == StatusCode::NOT_FOUND
            || response.status().is_success() && is_html(response.headers());
        if has_no_twin {
            for page in &pages {
                let twin = converted_page(state, request, page, ConvertOptions::TWIN).await;
                if twin.status != StatusCode::NOT_FOUND {
                    return twin.to_response(request.headers());
                }
            }
        } else if let Some(page) = pages.iter().rfind(|page| state.backend.has_file(page)) {
            let canonical = format!(r#"<{page}>; rel="canonical""#);
            append_header(response.headers_mut(), header::LINK, &canonical);
        }
        response
    }

    /// Gives what the site has at the URL, or its Markdown if the client prefers that.
    async fn serve_page(&self, request: &ClientRequest<'_>, body: Option<RelayedBody>) -> Response {
        let backend = &self.state.backend;
        let mut page = request.url.clone();
        if backend.folder().is_some() {
            // A file is the same whatever the query.
            page.set_query(None);
        }
        let twins = twins(&page);
        let twin_file = twins.iter().find(|twin| backend.has_file(twin) && backend.has_file(&page));
        // The policy may ask for a signature for the twin alone, as with `/*.md$`.
        let permitted_twin = || {
            let twin = twin_file.or(twins.first());
            twin.filter(|twin| access::check_signature(&self.state, request, twin).is_none())
        };
        // A request with cookies may get a personal page, which must stay out of the shared cache.
        let wants_markdown =
            request.prefers_markdown() && request.is_get_or_head() && request.is_anonymous();
        let markdown = if wants_markdown && permitted_twin().is_some() {
            self.negotiated_markdown(request, twin_file).await
        } else {
            None
        };
        let is_markdown = markdown.is_some();
        let mut response = match markdown {
            Some(response) => response,
            None => backend.forward(request, &request.url, body).await,
        };
        if is_markdown || is_html(response.headers()) {
            append_header(response.headers_mut(), header::VARY, "Accept");
            if response.status() == StatusCode::OK && request.is_get_or_head() {
                let links = self.link_header(request, permitted_twin()).await;
                append_header(response.headers_mut(), header::LINK, &links);
            }
        }
        response
    }

    /// Returns `None` if the page has no twin on disk and cannot be converted.
    async fn negotiated_markdown(
        &self,
        request: &ClientRequest<'_>,
        twin_file: Option<&Url>,
    ) -> Option<Response> {
        if let Some(twin) = twin_file {
            return Some(self.state.backend.forward(request, twin, None).await);
        }
        let reply = converted_page(&self.state, request, &request.url, ConvertOptions::TWIN).await;
        reply.status.is_success().then(|| reply.to_response(request.headers()))
    }

    /// Links to the page's twin, its SOM and llms.txt, each only if this client would get it.
    async fn link_header(&self, request: &ClientRequest<'_>, twin: Option<&Url>) -> String {
        let (state, page) = (&self.state, &request.url);
        let may_convert = request.is_anonymous()
            && access::check_conversion(state, request, page).await.is_none();
        // Only a folder shows without a request whether a deeper llms.txt covers the page.
        let nearest = candidates(page)
            .into_iter()
            .take(MAX_SCOPE_DEPTH)
            .find(|url| state.backend.has_file(url));
        let llms_url = nearest.unwrap_or_else(|| FileKind::Llms.at_root_of(page));
        let llms_txt = crawler_files::get(state, FileKind::Llms, &llms_url).await;
        let links = [
            twin.filter(|twin| may_convert || state.backend.has_file(twin))
                .map(|twin| format!("<{twin}>; {TWIN_LINK_PARAMETERS}")),
            self.som_endpoint.as_ref().filter(|_| may_convert).map(|endpoint| endpoint.link(page)),
            llms_txt
                .status
                .is_success()
                .then(|| format!("<{}>; {LLMS_TXT_LINK_PARAMETERS}", llms_url.path())),
        ];
        Vec::from_iter(links.into_iter().flatten()).join(", ")
    }
}

impl Monitored for Handler {
    fn scrape(&self) -> String {
        self.state.metrics.scrape()
    }
}
