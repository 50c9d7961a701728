//! Classifies a probe, a response or a saved body.

use gatepost_llms::{LinkForm, LlmsTxt};
use url::Url;

use crate::shape::{self, RobotsShape};
use crate::{
    BodyEnd, BodyFormat, Content, Exchange, FileKind, Headers, MAX_FILE_BYTES, Probe, Reason,
    State, Verdict, generators, is_same_answer,
};

/// This is stored with each verdict. Raise it with any change that can alter one.
pub const ANALYSER_VERSION: u32 = 3;

/// The verdict on a saved body, as if it had been served with status 200.
pub fn classify(kind: FileKind, body: &[u8]) -> Verdict {
    of_content(kind, &Content::new(body, &Headers::default()))
}

/// The verdict on a complete response whose URL is not known.
pub fn classify_response(kind: FileKind, status: u16, headers: Headers, body: &[u8]) -> Verdict {
    let content = Content::new(&body[..body.len().min(MAX_FILE_BYTES)], &headers);
    of_status(status, Some(&content)).unwrap_or_else(|| of_content(kind, &content))
}

impl Probe {
    pub fn verdict(&self) -> Verdict {
        self.verdict_on(self.file.response.as_ref().map(Content::of).as_ref())
    }

    /// Like `verdict`, for a caller that has already decoded the file's `content`.
    pub fn verdict_on(&self, content: Option<&Content<'_>>) -> Verdict {
        let verdict = self.verdict_on_answer(content);
        if verdict.is_present() || verdict.reason == Reason::Challenge {
            return verdict;
        }
        match self.file.interstitial(content) {
            Some(reason) => Verdict::new(State::Blocked, reason),
            None if verdict.state == State::Absent
                && self.file.success().is_some()
                && self.file.was_sent_to_a_page() =>
            {
                Verdict { reason: Reason::Redirected, ..verdict }
            }
            None => verdict,
        }
    }

    fn verdict_on_answer(&self, content: Option<&Content<'_>>) -> Verdict {
        let Self { kind, file, control } = self;
        if let Some(verdict) = file.failure_verdict(content) {
            return verdict;
        }
        let verdict = content.map_or(absent(Reason::Empty), |content| of_content(*kind, content));
        let is_trimmed =
            file.response.as_ref().is_some_and(|response| response.end == BodyEnd::Trimmed);
        if verdict.is_present() && is_trimmed {
            return Verdict::new(State::Error, Reason::Trimmed);
        }
        if !verdict.is_present() || *kind == FileKind::Robots {
            return verdict;
        }
        // If the control request is redirected to llms.txt itself, the file exists.
        let is_catch_all = |control: &Exchange| {
            *control.final_url() != file.request.url && is_same_answer(file, control)
        };
        if control.as_ref().is_some_and(is_catch_all) {
            absent(Reason::CatchAll)
        } else if !file.hops.is_empty() && is_unrelated_page(file.final_url()) {
            absent(Reason::Redirected)
        } else {
            verdict
        }
    }
}

impl Exchange {
    /// The verdict on any URL. It is `None` for a complete 2xx that is not a bot challenge, where
    /// the content decides.
    pub fn failure_verdict(&self, content: Option<&Content<'_>>) -> Option<Verdict> {
        let status = self.status().unwrap_or(0);
        if let Some(cause) = self.cause().filter(|cause| status < 400 || cause.is_our_choice()) {
            let state = match self.response {
                _ if cause.is_our_choice() => State::Skipped,
                Some(_) => State::Error,
                None => State::Unreachable,
            };
            return Some(Verdict::new(state, Reason::Failed(cause)));
        }
        of_status(status, content)
    }
}

fn of_status(status: u16, content: Option<&Content<'_>>) -> Option<Verdict> {
    if let Some(vendor) = content.and_then(Content::challenge_vendor) {
        return Some(blocked_by(vendor));
    }
    let (state, reason) = match status {
        200..300 => return None,
        404 | 410 => (State::Absent, Reason::NotFound),
        401 => (State::Blocked, Reason::Unauthorized),
        402 => (State::Blocked, Reason::PaymentRequired),
        403 => (State::Blocked, Reason::Forbidden),
        429 => (State::Blocked, Reason::RateLimited),
        451 => (State::Blocked, Reason::Legal),
        500..600 => (State::Error, Reason::ServerError),
        _ => (State::Error, Reason::Status),
    };
    let storage_error = content
        .filter(|content| content.format == BodyFormat::Xml)
        .and_then(generators::of_error_page);
    Some(Verdict { state, reason, kind: storage_error })
}

fn of_content(kind: FileKind, content: &Content<'_>) -> Verdict {
    if let Some(vendor) = content.challenge_vendor() {
        return blocked_by(vendor);
    }
    let reason = match content.format {
        BodyFormat::Text => return of_text(kind, content),
        BodyFormat::Empty => Reason::Empty,
        BodyFormat::Binary => Reason::Binary,
        BodyFormat::Json => Reason::Json,
        BodyFormat::Xml => Reason::Xml,
        BodyFormat::Html => Reason::Html,
    };
    Verdict { kind: generators::of_error_page(content), ..absent(reason) }
}

fn of_text(kind: FileKind, content: &Content<'_>) -> Verdict {
    let present = Verdict::new(State::Present, Reason::Ok);
    if kind == FileKind::Robots && RobotsShape::starts_with_rules(&content.text) {
        return present;
    }
    let line_stats = RobotsShape::of(&content.text);
    match kind {
        FileKind::Robots if line_stats.has_directives() => return present,
        FileKind::Robots if line_stats.is_comments_only() => return absent(Reason::CommentsOnly),
        FileKind::Llms | FileKind::LlmsFull
            if line_stats.is_mainly_directives() && !shape::is_llms_txt_in_comments(content) =>
        {
            return absent(Reason::OtherFile);
        }
        _ if content.not_found_message().is_some() => return absent(Reason::SoftNotFound),
        _ => {}
    }
    let file = content.as_llms_txt();
    match (kind, shape::why_not_llms_txt(content, &line_stats)) {
        // An llms-full.txt consists of converted pages. The control request detects a catch-all.
        (FileKind::LlmsFull, Some(Reason::Converted)) => present,
        (_, Some(reason)) => absent(reason),
        (FileKind::Llms | FileKind::LlmsFull, None) => {
            Verdict { kind: generators::of_llms_txt(&content.text, file), ..present }
        }
        (FileKind::Robots, None) if resembles_llms_txt(file) => absent(Reason::OtherFile),
        (FileKind::Robots, None) => absent(Reason::OtherText),
    }
}

fn resembles_llms_txt(file: &LlmsTxt) -> bool {
    file.summary.is_some() || file.links().any(|link| link.form == LinkForm::Item)
}

/// Whether a redirect from llms.txt ended at a URL that does not look like such a file's.
fn is_unrelated_page(url: &Url) -> bool {
    let path = url.path().to_ascii_lowercase();
    let is_llms_host = url
        .host_str()
        .is_some_and(|host| host.split(['.', '-']).any(|word| word.starts_with("llm")));
    !(is_llms_host || path.contains("llm") || path.ends_with(".txt") || path.ends_with(".md"))
}

fn absent(reason: Reason) -> Verdict {
    Verdict::new(State::Absent, reason)
}

fn blocked_by(vendor: &'static str) -> Verdict {
    Verdict { kind: Some(vendor), ..Verdict::new(State::Blocked, Reason::Challenge) }
}
