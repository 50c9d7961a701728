//! Parses what curl prints with `--include`, and its exit status.

use std::net::SocketAddr;

use gatepost_evidence::{BodyEnd, Cause, Failure, Response};
use hyper::header::{HeaderMap, HeaderName, HeaderValue};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::Child;

use crate::connection::{MAX_HEADER_BYTES, MAX_HEADERS};
use crate::hop::{HopRequest, HopResponse, decode_headers};
use crate::{BODY_SIZE_TIERS, Gate, redirect};

/// `peer` is `None` through a proxy. The program is killed once enough has been read.
pub(super) async fn read(
    mut child: Child,
    hop: HopRequest<'_>,
    peer: Option<SocketAddr>,
    gate: &impl Gate,
) -> Result<HopResponse, Failure> {
    let (url, max_bytes) = (hop.url, hop.request.max_bytes);
    let mut stdout = BufReader::new(child.stdout.take().expect("its output is piped"));
    let not_http = || Failure::new(Cause::Protocol, "the other client printed no HTTP response");
    let Some((status, raw_headers)) = read_head(&mut stdout).await else {
        drop(stdout);
        return Err(failure_of(child, peer.is_none()).await.unwrap_or_else(not_http));
    };
    let mut response = Response::new(url.clone(), status, decode_headers(&raw_headers), Vec::new());
    let mut body_failure = None;
    if !redirect::is_redirect(status) {
        response.body = read_body(stdout, max_bytes + 1, gate).await;
        if response.body.len() > max_bytes {
            response.body.truncate(max_bytes);
            response.end = BodyEnd::Capped;
        } else if let Some(failure) = failure_of(child, peer.is_none()).await {
            (response.end, body_failure) = (BodyEnd::Broken, Some(failure));
        }
    }
    Ok(HopResponse { response: Response { address: peer, ..response }, raw_headers, body_failure })
}

/// Reads the final status and headers, after any 1xx response.
async fn read_head(stdout: impl AsyncBufRead + Unpin) -> Option<(u16, HeaderMap)> {
    let mut lines = stdout.take(MAX_HEADER_BYTES as u64).split(b'\n');
    loop {
        let status_line = String::from_utf8_lossy(&lines.next_segment().await.ok()??).into_owned();
        let status = status_line.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
        let mut headers = HeaderMap::new();
        loop {
            let line = lines.next_segment().await.ok()??;
            if line.trim_ascii().is_empty() {
                break;
            }
            headers.extend(header(&line).filter(|_| headers.len() < MAX_HEADERS));
        }
        if status >= 200 {
            return Some((status, headers));
        }
    }
}

fn header(line: &[u8]) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_at(line.iter().position(|&byte| byte == b':')?);
    let name = HeaderName::from_bytes(name.trim_ascii_end()).ok()?;
    Some((name, HeaderValue::from_bytes(value[1..].trim_ascii()).ok()?))
}

async fn read_body(mut stdout: impl AsyncRead + Unpin, most: usize, gate: &impl Gate) -> Vec<u8> {
    let mut body = Vec::new();
    for (tier, size) in BODY_SIZE_TIERS.into_iter().chain([most]).enumerate() {
        // If the pipe breaks, the exit status says why.
        let _ =
            (&mut stdout).take((size.min(most) - body.len()) as u64).read_to_end(&mut body).await;
        if body.len() < size || body.len() == most {
            break;
        }
        gate.reserve_memory(tier).await;
    }
    body
}

async fn failure_of(child: Child, has_proxy: bool) -> Option<Failure> {
    let output = child.wait_with_output().await.ok().filter(|output| !output.status.success())?;
    let cause = match output.status.code() {
        Some(5 | 97) => Cause::Proxy,
        Some(7) if has_proxy => Cause::Proxy,
        Some(7) => Cause::ConnectRefused,
        Some(18) => Cause::Truncated,
        Some(28) => Cause::Timeout,
        Some(35) => Cause::TlsHandshake,
        Some(51 | 60) => Cause::TlsCertificate,
        Some(52 | 55 | 56) => Cause::Reset,
        Some(61) => Cause::Encoding,
        _ => Cause::Protocol,
    };
    let mut detail = first_line(&output.stderr);
    if detail.is_empty() {
        detail = format!("the other client ended with {}", output.status);
    }
    Some(Failure::new(cause, detail))
}

pub(super) fn first_line(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    gatepost_text::shorten(text.trim().lines().next().unwrap_or_default(), 300).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_head_ends_where_the_body_begins() {
        let mut output: &[u8] =
            b"HTTP/2 103 \r\nlink: a\r\n\r\nHTTP/2 200 \r\nA: 1\r\nno colon\r\nA : 2\n\r\nHTTP/1.1 404\n\n";
        let (status, headers) = read_head(&mut output).await.unwrap();
        assert_eq!((status, headers.len(), headers.get_all("a").iter().count()), (200, 2, 2));
        assert_eq!(output, b"HTTP/1.1 404\n\n");
        for broken in ["", "hello\n\n", "HTTP/1.1 200 OK\r\nA: 1\r\n"] {
            assert!(read_head(broken.as_bytes()).await.is_none());
        }
    }
}
