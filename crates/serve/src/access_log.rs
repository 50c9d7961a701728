//! The access log: the combined format, followed by the signature's status and its signer.

use std::io::{BufWriter, Write};
use std::sync::{Mutex, PoisonError};

use hyper::body::Body;
use hyper::header::{CONTENT_LENGTH, REFERER, USER_AGENT};

use crate::reply::Response;
use crate::request::ClientRequest;
use crate::signatures::SignatureStatus;

/// Write errors are ignored, so that a full disk does not stop the site.
pub(crate) struct AccessLog(Mutex<BufWriter<Box<dyn Write + Send>>>);

impl AccessLog {
    pub(crate) fn new(writer: Box<dyn Write + Send>) -> Self {
        Self(Mutex::new(BufWriter::with_capacity(64 << 10, writer)))
    }

    pub(crate) fn add(&self, request: &ClientRequest<'_>, response: &Response) {
        let ClientRequest { head, peer, signature, .. } = request;
        let time = jiff::Timestamp::now().strftime("%d/%b/%Y:%H:%M:%S +0000");
        let declared_length =
            || response.headers().get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok();
        let bytes = response.body().size_hint().exact().or_else(declared_length).unwrap_or(0);
        let signer =
            if let SignatureStatus::Verified { keys_url } = signature { keys_url } else { "" };
        let [target, referer, agent, signer] =
            [&head.uri.to_string(), request.header(REFERER), request.header(USER_AGENT), signer]
                .map(escaped_field);
        let line = format!(
            "{peer} - - [{time}] \"{} {target} {:?}\" {} {bytes} \"{referer}\" \"{agent}\" \"{}\" \"{signer}\"\n",
            head.method,
            head.version,
            response.status().as_u16(),
            <&str>::from(signature),
        );
        let _ = self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(line.as_bytes());
    }

    pub(crate) fn flush(&self) {
        let _ = self.0.lock().unwrap_or_else(PoisonError::into_inner).flush();
    }
}

/// Quotes and control characters are escaped, so that a client cannot forge a field or a line.
fn escaped_field(text: &str) -> String {
    if text.is_empty() { "-".to_owned() } else { text.as_bytes().escape_ascii().to_string() }
}
