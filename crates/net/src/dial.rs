//! Opens one TCP connection by racing a host's addresses, some of which may be dead.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};
use futures_util::stream::{FuturesUnordered, StreamExt};
use gatepost_evidence::{Cause, Failure};
use tokio::net::TcpStream;

/// RFC 8305's delay before the next address is tried while earlier ones are still pending.
const STAGGER: Duration = Duration::from_millis(250);
const MAX_ADDRESSES: usize = 8;

pub(crate) async fn first_to_answer(addresses: &[IpAddr], port: u16) -> io::Result<TcpStream> {
    let mut waiting = candidates(addresses).map(|address| SocketAddr::new(address, port));
    let mut attempts = FuturesUnordered::new();
    let mut error = io::Error::from(ErrorKind::NetworkUnreachable);
    loop {
        attempts.extend(waiting.next().map(TcpStream::connect));
        match tokio::time::timeout(STAGGER, attempts.next()).await {
            Ok(Some(Ok(stream))) => return stream.set_nodelay(true).map(|()| stream),
            // A refusal is kept, since it says more than "no route" for the other address family.
            Ok(Some(Err(next))) if error.kind() != ErrorKind::ConnectionRefused => error = next,
            Ok(Some(Err(_))) | Err(_) => {}
            Ok(None) => return Err(error),
        }
    }
}

/// Starts `fallback` once `first` has failed or is slow, and returns whichever succeeds first. If
/// both fail, the failure is that of `first`.
pub(crate) async fn with_fallback<T>(
    first: impl Future<Output = Result<T, Failure>>,
    fallback: impl Future<Output = Option<T>>,
) -> Result<T, Failure> {
    let mut first = pin!(first);
    match tokio::time::timeout(STAGGER, &mut first).await {
        Ok(Ok(connected)) => Ok(connected),
        Ok(Err(failure)) => fallback.await.ok_or(failure),
        Err(_) => match select(first, pin!(fallback)).await {
            Either::Left((Ok(connected), _)) | Either::Right((Some(connected), _)) => Ok(connected),
            Either::Left((Err(failure), fallback)) => fallback.await.ok_or(failure),
            Either::Right((None, first)) => first.await,
        },
    }
}

/// Orders addresses for dialling, with IPv4 and IPv6 in turn.
pub(crate) fn candidates(addresses: &[IpAddr]) -> impl Iterator<Item = IpAddr> {
    let (v4, v6): (Vec<IpAddr>, Vec<IpAddr>) = addresses.iter().partition(|it| it.is_ipv4());
    let pairs = (0..addresses.len()).map(move |nth| [v4.get(nth).copied(), v6.get(nth).copied()]);
    pairs.flatten().flatten().take(MAX_ADDRESSES)
}

pub(crate) fn failure(peer: &str, addresses: &[IpAddr], error: &io::Error) -> Failure {
    match error.kind() {
        ErrorKind::ConnectionRefused => Failure::new(
            Cause::ConnectRefused,
            format!("{peer} refused the connection; check that the server is running"),
        ),
        ErrorKind::TimedOut => timed_out(peer),
        // This means that we are out of ports, or for an IPv6 address that this machine has no
        // IPv6.
        ErrorKind::AddrNotAvailable if addresses.iter().all(IpAddr::is_ipv4) => shortage(error),
        _ => local_shortage(error).unwrap_or_else(|| {
            Failure::new(Cause::NoRoute, format!("{peer} cannot be reached from here: {error}"))
        }),
    }
}

pub(crate) fn timed_out(peer: &str) -> Failure {
    let remedy = "check the address, or raise the timeout";
    let detail = format!("{peer} did not accept a connection in time; {remedy}");
    Failure::new(Cause::ConnectTimeout, detail).with_flag("--timeout")
}

pub(crate) fn local_shortage(error: &io::Error) -> Option<Failure> {
    // ENFILE and EMFILE, or WSAEMFILE and WSAENOBUFS; the standard library has no kind for them.
    const NO_DESCRIPTORS: [i32; 2] = if cfg!(windows) { [10024, 10055] } else { [23, 24] };
    let is_shortage = error.kind() == ErrorKind::OutOfMemory
        || error.raw_os_error().is_some_and(|code| NO_DESCRIPTORS.contains(&code));
    is_shortage.then(|| shortage(error))
}

fn shortage(error: &io::Error) -> Failure {
    let problem = format!("this machine cannot open another connection ({error})");
    Failure::new(Cause::Local, problem + "; make fewer requests at once").with_flag("--concurrency")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn families_take_turns() {
        let addresses = ["::1", "::2", "::3", "127.0.0.1"].map(|address| address.parse().unwrap());
        assert_eq!(
            candidates(&addresses).collect::<Vec<_>>(),
            [3, 0, 1, 2].map(|nth| addresses[nth])
        );
    }

    #[test]
    fn our_own_shortages_are_not_the_sites() {
        let cause = |address: &str, error: io::Error| {
            failure("a.test", &[address.parse().unwrap()], &error).cause
        };
        assert_eq!(
            cause(
                "127.0.0.1",
                io::Error::from_raw_os_error(if cfg!(windows) { 10024 } else { 24 })
            ),
            Cause::Local
        );
        assert_eq!(cause("127.0.0.1", ErrorKind::AddrNotAvailable.into()), Cause::Local);
        assert_eq!(cause("::1", ErrorKind::AddrNotAvailable.into()), Cause::NoRoute);
    }
}
