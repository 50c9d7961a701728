//! `--metrics`: Prometheus metrics and health routes. Every series exists from the start, and no
//! label comes from a site, so a scrape is as large after a million hosts as after none.

use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gatepost_evidence::{Reason, State};
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use prometheus::{IntCounterVec, IntGaugeVec, Opts, Registry, TEXT_FORMAT, TextEncoder};
use strum::{IntoEnumIterator, VariantNames};
use tokio::sync::Semaphore;

use crate::{CensusError, Event, File, Notice, Progress, Tally};

/// A loop that has not reported for this long is taken to hang.
const SILENCE: Duration = Duration::from_secs(120);
const MAX_CONNECTIONS: usize = 8;
const CONNECTION_LIFE: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Seen {
    /// Counters start from it, so that a resumed run shows no burst.
    first: Option<Progress>,
    last: Option<(Progress, Instant)>,
    notices: [usize; Notice::VARIANTS.len()],
}

#[derive(Clone, Default)]
pub struct Metrics(Arc<Mutex<Seen>>);

impl Metrics {
    /// On a thread of its own, for as long as the process lasts. Gives the address too, for port 0.
    pub fn serve(address: SocketAddr) -> Result<(Self, SocketAddr), CensusError> {
        let (metrics, failed) =
            (Self::default(), |source| CensusError::Metrics { address, source });
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let listener = TcpListener::bind(address).and_then(|listener| {
            let _context = runtime.enter();
            listener
                .set_nonblocking(true)
                .and_then(|()| tokio::net::TcpListener::from_std(listener))
        });
        let (listener, theirs) = (listener.map_err(failed)?, metrics.clone());
        let bound = listener.local_addr().map_err(failed)?;
        std::thread::spawn(move || runtime.block_on(theirs.accept(listener)));
        Ok((metrics, bound))
    }

    pub fn observe(&self, event: &Event<'_>) {
        let mut seen = self.seen();
        match *event {
            Event::Progress(progress) => {
                seen.first.get_or_insert_with(|| progress.clone());
                seen.last = Some((progress.clone(), Instant::now()));
            }
            Event::Notice(notice) => {
                let kind = Notice::VARIANTS.iter().position(|&kind| kind == <&str>::from(notice));
                kind.into_iter().for_each(|kind| seen.notices[kind] += 1);
            }
            Event::Listed(_) => {}
        }
    }

    async fn accept(self, listener: tokio::net::TcpListener) {
        let seats = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        while let Ok(seat) = Arc::clone(&seats).acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let metrics = self.clone();
            tokio::spawn(async move {
                let service = service_fn(|request| {
                    std::future::ready(Ok::<_, Infallible>(metrics.answer(&request)))
                });
                let connection = http1::Builder::new()
                    .keep_alive(false)
                    .serve_connection(TokioIo::new(stream), service);
                let _ = tokio::time::timeout(CONNECTION_LIFE, connection).await;
                drop(seat);
            });
        }
    }

    fn answer(&self, request: &Request<Incoming>) -> Response<Full<Bytes>> {
        let seen = self.seen();
        let unwell = |problem: Option<&str>| match problem {
            Some(problem) => (StatusCode::SERVICE_UNAVAILABLE, format!("{problem}\n")),
            None => (StatusCode::OK, "ok\n".to_owned()),
        };
        let (status, body) = match request.uri().path() {
            "/metrics" => seen.scrape().map_or_else(
                |error| unwell(Some(&error.to_string())),
                |text| (StatusCode::OK, text),
            ),
            "/healthz" | "/health" => unwell(seen.hang()),
            "/readyz" => unwell(seen.hang().or(seen.hindrance())),
            _ => (StatusCode::NOT_FOUND, "try /metrics, /healthz or /readyz\n".to_owned()),
        };
        let mut response = Response::new(body.into());
        *response.status_mut() = status;
        response
            .headers_mut()
            .insert(CONTENT_TYPE, hyper::header::HeaderValue::from_static(TEXT_FORMAT));
        response
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Seen {
    /// Reading a long list takes long, and is not a hang.
    fn hang(&self) -> Option<&'static str> {
        self.last.as_ref().filter(|(_, at)| at.elapsed() > SILENCE).map(|_| "the main loop hangs")
    }

    fn hindrance(&self) -> Option<&'static str> {
        match &self.last {
            None => Some("starting"),
            Some((progress, _)) if progress.is_paused => Some("our network is down"),
            Some((progress, _)) => {
                progress.queue.filter(|queue| !queue.is_connected).map(|_| "Redis does not answer")
            }
        }
    }

    fn scrape(&self) -> prometheus::Result<String> {
        let none = Progress::default();
        let (first, last) = (
            &self.first.as_ref().unwrap_or(&none).tally,
            self.last.as_ref().map_or(&none, |(last, _)| last),
        );
        let (scrape, tally, queue) =
            (Scrape::default(), &last.tally, last.queue.unwrap_or_default());
        let of_file = |tally: &Tally, file, state| {
            tally.files.get(&file).map_or(0, |counts| counts.of(state))
        };
        let of_reason =
            |tally: &Tally, reason: &str| tally.unknown_reasons.get(reason).copied().unwrap_or(0);
        let files =
            File::ALL.into_iter().flat_map(|file| State::iter().map(move |state| (file, state)));

        scrape.gauge(
            "build_info",
            "The version of gatepost",
            ["version"],
            [([env!("CARGO_PKG_VERSION")], 1)],
        )?;
        scrape.counter(
            "probed_total",
            "Domains stored, or on a worker delivered, by this process",
            [],
            [([], tally.probed - first.probed)],
        )?;
        let states = files.map(|(file, state)| {
            ([file.into(), state.into()], of_file(tally, file, state) - of_file(first, file, state))
        });
        scrape.counter("files_total", "Their files, by state", ["file", "state"], states)?;
        let reasons = Reason::all()
            .map(Reason::name)
            .map(|reason| ([reason], of_reason(tally, reason) - of_reason(first, reason)));
        scrape.counter(
            "unknown_total",
            "Why llms.txt had no definite state",
            ["reason"],
            reasons,
        )?;
        scrape.counter(
            "notices_total",
            "Warnings about our own side",
            ["kind"],
            Notice::VARIANTS.iter().map(|&kind| [kind]).zip(self.notices),
        )?;
        let batches =
            [(["ready"], queue.ready), (["leased"], queue.leased), (["results"], queue.results)];
        scrape.gauge(
            "queue_batches",
            "Batches on the queue, as the coordinator sees them",
            ["state"],
            batches,
        )?;
        for (name, help, value) in [
            ("domains", "Domains of the whole pass; 0 on a worker", tally.domains),
            (
                "domains_left",
                "Those that are not stored yet",
                tally.domains.saturating_sub(tally.probed),
            ),
            ("in_flight", "Domains under way in this process", last.in_flight),
            ("waiting", "Domains that wait for their address, or for another try", last.waiting),
            ("paused", "1 while our own network is down", last.is_paused.into()),
            ("queue_connected", "1 while Redis answers", queue.is_connected.into()),
            (
                "queue_workers",
                "Workers that hold a batch, as the coordinator sees them",
                queue.workers,
            ),
        ] {
            scrape.gauge(name, help, [], [([], value)])?;
        }
        TextEncoder::new().encode_to_string(&scrape.0.gather())
    }
}

/// Label values are `'static`, so none can come from a site.
#[derive(Default)]
struct Scrape(Registry);

impl Scrape {
    fn counter<const N: usize>(
        &self,
        name: &str,
        help: &str,
        labels: [&str; N],
        series: impl IntoIterator<Item = ([&'static str; N], usize)>,
    ) -> prometheus::Result<()> {
        let family =
            IntCounterVec::new(Opts::new(name, help).namespace("gatepost_census"), &labels)?;
        series
            .into_iter()
            .for_each(|(values, count)| family.with_label_values(&values).inc_by(count as u64));
        self.0.register(Box::new(family))
    }

    fn gauge<const N: usize>(
        &self,
        name: &str,
        help: &str,
        labels: [&str; N],
        series: impl IntoIterator<Item = ([&'static str; N], usize)>,
    ) -> prometheus::Result<()> {
        let family = IntGaugeVec::new(Opts::new(name, help).namespace("gatepost_census"), &labels)?;
        series
            .into_iter()
            .for_each(|(values, value)| family.with_label_values(&values).set(value as i64));
        self.0.register(Box::new(family))
    }
}
