//! A server that sends given bytes, for answers that no HTTP library would write.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::Authority;
use crate::background::Background;

/// A dripping body ends after this many repeats, whatever the client does.
const MAX_DRIPS: usize = 1000;

pub struct Raw {
    pub address: SocketAddr,
    _server: Background,
}

impl Raw {
    /// Reads a request, sends `answer` and closes.
    pub fn answering(answer: impl Into<Vec<u8>>) -> Self {
        Self::dripping(answer, "")
    }

    /// Sends `start`, then `drip` every 10 ms.
    pub fn dripping(start: impl Into<Vec<u8>>, drip: &'static str) -> Self {
        let start: Arc<[u8]> = start.into().into();
        let (_server, address) =
            Background::accept(move |stream| send(stream, Arc::clone(&start), drip));
        Self { address, _server }
    }

    /// Over TLS, and without a `close_notify` at the end.
    pub fn answering_abruptly(authority: &Authority, host: &str, answer: &str) -> Self {
        let (tls, answer): (_, Arc<[u8]>) =
            (authority.acceptor(host, "http/1.1"), answer.as_bytes().into());
        let (_server, address) = Background::accept(move |stream| {
            let (handshake, answer) = (tls.accept(stream), Arc::clone(&answer));
            async move {
                if let Ok(stream) = handshake.await {
                    send(stream, answer, "").await;
                }
            }
        });
        Self { address, _server }
    }

    /// Offers HTTP/2, ends each request in it with `HTTP_1_1_REQUIRED`, and gives `answer` in HTTP/1.1.
    pub fn requiring_http1(authority: &Authority, host: &str, answer: &'static str) -> Self {
        let tls = authority.acceptor(host, "h2 http/1.1");
        let (_server, address) = Background::accept(move |stream| {
            let tls = tls.clone();
            async move {
                let Ok(stream) = tls.accept(stream).await else { return };
                if stream.get_ref().1.alpn_protocol() != Some(b"h2") {
                    return send(stream, answer.as_bytes().into(), "").await;
                }
                let Ok(mut connection) = h2::server::handshake(stream).await else { return };
                while let Some(Ok((_, mut response))) = connection.accept().await {
                    response.send_reset(h2::Reason::HTTP_1_1_REQUIRED);
                }
            }
        });
        Self { address, _server }
    }

    /// An HTTP proxy that tunnels every `CONNECT` with this `Proxy-Authorization` to `upstream`.
    pub fn tunnelling(upstream: SocketAddr, authorization: &'static str) -> Self {
        let (_server, address) = Background::accept(move |mut client| async move {
            let head = read_head(&mut client).await;
            if !head.starts_with("CONNECT ") || !head.contains(authorization) {
                let _ = client.write_all(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n").await;
            } else if let Ok(mut server) = tokio::net::TcpStream::connect(upstream).await {
                let _ = client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await;
                let _ = tokio::io::copy_bidirectional(&mut client, &mut server).await;
            }
        });
        Self { address, _server }
    }

    /// A SOCKS5 proxy that tunnels every request for an IPv4 address or a name to `upstream`.
    pub fn socks(upstream: SocketAddr) -> Self {
        let (_server, address) = Background::accept(move |mut client| async move {
            let tunnel = async {
                client.read_exact(&mut [0; 3]).await?;
                client.write_all(&[5, 0]).await?;
                let mut start = [0; 5];
                client.read_exact(&mut start).await?;
                // A name has its length first. The port follows either.
                let left = if start[3] == 3 { usize::from(start[4]) + 2 } else { 5 };
                client.read_exact(&mut vec![0; left]).await?;
                client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
                tokio::io::copy_bidirectional(
                    &mut client,
                    &mut tokio::net::TcpStream::connect(upstream).await?,
                )
                .await
            };
            let _ = tunnel.await;
        });
        Self { address, _server }
    }
}

/// Stops at once if what comes is not text, as a TLS greeting is not.
pub(crate) async fn read_head(stream: &mut (impl AsyncRead + Unpin)) -> String {
    let (mut head, mut buffer) = (Vec::new(), [0; 8192]);
    while !head.ends_with(b"\r\n\r\n")
        && head.is_ascii()
        && let Ok(len @ 1..) = stream.read(&mut buffer).await
    {
        head.extend(&buffer[..len]);
    }
    String::from_utf8_lossy(&head).into_owned()
}

async fn send(mut stream: impl AsyncRead + AsyncWrite + Unpin, start: Arc<[u8]>, drip: &str) {
    read_head(&mut stream).await;
    let _ = stream.write_all(&start).await;
    let _ = stream.flush().await;
    for _ in 0..if drip.is_empty() { 0 } else { MAX_DRIPS } {
        tokio::time::sleep(Duration::from_millis(10)).await;
        if stream.write_all(drip.as_bytes()).await.is_err() {
            return;
        }
    }
}
