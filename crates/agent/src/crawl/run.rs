//! Runs a pass: finds its seeds, keeps some visits in flight, and hands each to the recorder in order.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use gatepost_polite::{lock, run_blocking};
use gatepost_robots::Use;
use url::Url;

use super::database::{Database, FileProblem, FileResult};
use super::in_flight::InFlight;
use super::options::CrawlOptions;
use super::queue::Entry;
use super::recorder::{COMMIT_EVERY, Recorder};
use super::scope::Scope;
use super::summary::{CrawlSummary, Skip};
use super::visit::{Visit, Visited};
use crate::discovery::{SiteRoot, links_of_llms_txt, urls_in_sitemaps};
use crate::error::{Error, ErrorKind};
use crate::fetch::Fetcher;
use crate::refusal::RefusalKind;

/// Twice what one origin is sent at once, so that converting pages overlaps with fetching them.
const MAX_IN_FLIGHT: usize = 8;
/// After this many visits in a row have found the site down, the run stops, and a later one resumes.
const MAX_OUTAGES_IN_A_ROW: usize = 16;
const MAX_INDEXES: usize = 500;

pub(super) fn crawl(
    fetcher: &Arc<Fetcher>,
    url: Url,
    path: PathBuf,
    options: CrawlOptions,
) -> BoxFuture<'_, Result<CrawlSummary, Error>> {
    Box::pin(async move {
        let (mut run, is_seeded) = Run::open(fetcher, url, path, options).await?;
        if !is_seeded {
            run.seed().await?;
        }
        run.visit_all().await?;
        run.finish().await
    })
}

/// The result of a visit, or why none was made.
type Outcome = Result<Result<Visited, Error>, Skip>;

struct Run<'f> {
    fetcher: &'f Arc<Fetcher>,
    path: PathBuf,
    root: SiteRoot,
    purpose: Option<Use>,
    recorder: Arc<Mutex<Recorder>>,
    /// The first URL's visit, if it was made early to learn the root.
    first_visit: Option<(Url, Result<Visited, Error>)>,
    first_error: Option<Error>,
}

impl<'f> Run<'f> {
    async fn open(
        fetcher: &'f Arc<Fetcher>,
        url: Url,
        path: PathBuf,
        options: CrawlOptions,
    ) -> Result<(Self, bool), Error> {
        let (file, typed) = (path.clone(), url.clone());
        let opened = run_blocking(move || {
            let database = Database::open_to_write(&file)?;
            let has_pages =
                database.count("SELECT count(*) FROM (SELECT 1 FROM pages LIMIT 1)", [])? > 0;
            match database.state()?.filter(|_| has_pages) {
                Some(state)
                    if ![SiteRoot::of(&state.url), SiteRoot::of(&state.root)]
                        .contains(&SiteRoot::of(&typed)) =>
                {
                    Err(FileProblem::OtherSite(state.url))
                }
                state => Ok((database, state.map(|it| SiteRoot::of(&it.root)))),
            }
        });
        let (database, known_root) = opened.await.map_err(|problem| problem.at(&path))?;
        let (purpose, mut root) =
            (options.purpose, known_root.clone().unwrap_or_else(|| SiteRoot::of(&url)));
        // A cached robots.txt may be a day old, and a page that it now disallows must go.
        let rules = fetcher.client.current_rules(root.url()).await;
        rules.map_err(|denied| Error::denied(*denied, fetcher.agent()))?;
        let mut first_error = match fetcher.permit(root.url()).await {
            Err(error) if is_outage(&error) => return Err(error),
            _ => None,
        };
        let mut visited = None;
        if known_root.is_none() {
            match (Visit { url: url.clone(), snapshot: None, listed_twin: None })
                .run(fetcher, purpose)
                .await
            {
                Err(error) if is_outage(&error) => return Err(error),
                outcome => {
                    root = outcome
                        .as_ref()
                        .map_or(root.clone(), |it| root.after_redirect(&it.snapshot.final_url));
                    first_error = outcome.as_ref().err().cloned();
                    visited = Some(outcome);
                }
            }
        }
        // After a redirect to another directory, the crawl starts at the top of that one.
        let start = root.normalize(&url).filter(|it| root.contains(it));
        let landed =
            visited.iter().flatten().next().and_then(|it| root.normalize(&it.snapshot.final_url));
        let start = start.or(landed).unwrap_or_else(|| root.url().clone());
        let first_visit = visited.map(|outcome| (start.clone(), outcome));
        let (rules, agent) = (fetcher.rules(root.url()).await?, fetcher.agent().to_owned());
        first_error = first_error
            .or(rules.check(&agent, &start, purpose).err().map(|it| Error::denied(*it, &agent)));
        let scope = Scope::new(root.clone(), rules, &agent, &options);
        let opened =
            run_blocking(move || Recorder::open(database, (url, start), scope, &agent, options));
        let (recorder, is_seeded) = opened.await.map_err(|problem| problem.at(&path))?;
        let recorder = Arc::new(Mutex::new(recorder));
        Ok((Self { fetcher, path, root, purpose, recorder, first_visit, first_error }, is_seeded))
    }

    async fn seed(&mut self) -> Result<(), Error> {
        let (fetcher, root, mut notes) = (&**self.fetcher, &self.root, Vec::new());
        let links = match fetcher.site_files.llms_index_of_site(root.url(), Duration::ZERO).await {
            Ok(Some(top)) => {
                links_of_llms_txt(fetcher, top, (MAX_INDEXES, Duration::ZERO), root, &mut notes)
                    .await
            }
            Ok(None) => Vec::new(),
            Err(error) => {
                notes.push(format!("llms.txt was not read: {error}"));
                Vec::new()
            }
        };
        let listed = Vec::from_iter(links.into_iter().map(|link| link.url));
        let in_sitemaps = urls_in_sitemaps(fetcher, root, &mut notes).await?;
        self.with_recorder(move |recorder| recorder.seed(&listed, &in_sitemaps, &notes)).await
    }

    async fn visit_all(&mut self) -> Result<(), Error> {
        let (mut in_flight, mut outages_in_a_row) = (InFlight::<Outcome>::default(), 0);
        loop {
            let (mut ready, mut stop) = (Vec::new(), None);
            while let Some((entry, outcome)) = in_flight.pop_ended() {
                let outcome = outcome.and_then(|visited| {
                    let outage = visited.as_ref().err().filter(|it| is_outage(it));
                    outages_in_a_row = outage.map_or(0, |_| outages_in_a_row + 1);
                    stop = stop
                        .take()
                        .or(outage.filter(|_| outages_in_a_row >= MAX_OUTAGES_IN_A_ROW).cloned());
                    self.first_error = self.first_error.take().or(visited.as_ref().err().cloned());
                    visited.map_err(|error| Skip::of_visit(&entry.url, &error))
                });
                ready.push((entry, outcome));
            }
            let (last, started) = (in_flight.last().cloned(), in_flight.len());
            let next = self.with_recorder(move |recorder| {
                ready
                    .into_iter()
                    .try_for_each(|(entry, outcome)| recorder.record(&entry, outcome))?;
                recorder.next_visits(last, started, MAX_IN_FLIGHT)
            });
            let next = next.await?;
            if let Some(error) = stop {
                return self.with_recorder(Recorder::commit).await.and(Err(error));
            }
            next.into_iter().for_each(|(entry, visit)| self.start(&mut in_flight, entry, visit));
            if in_flight.len() == 0 {
                return Ok(());
            }
            if tokio::time::timeout(COMMIT_EVERY, in_flight.wait_for_first()).await.is_err() {
                self.with_recorder(Recorder::commit).await?;
                in_flight.wait_for_first().await;
            }
        }
    }

    fn start(
        &mut self,
        in_flight: &mut InFlight<Outcome>,
        entry: Entry,
        visit: Result<Visit, Skip>,
    ) {
        // The early visit could not know of a twin that only llms.txt lists.
        let is_plain = visit.as_ref().is_ok_and(|it| it.listed_twin.is_none());
        let early = self.first_visit.take_if(|(url, _)| is_plain && *url == entry.url);
        let (fetcher, purpose) = (Arc::clone(self.fetcher), self.purpose);
        in_flight.push(entry, async move {
            Ok(match early {
                Some((_, visited)) => visited,
                None => visit?.run(&fetcher, purpose).await,
            })
        });
    }

    async fn finish(mut self) -> Result<CrawlSummary, Error> {
        let is_up = match self.with_recorder(|recorder| recorder.liveness_check()).await? {
            Some(visit) => visit
                .run(self.fetcher, self.purpose)
                .await
                .is_ok_and(|it| it.snapshot.skip().is_none()),
            None => false,
        };
        let first_error = self.first_error.take();
        self.with_recorder(move |recorder| recorder.finish(is_up, first_error)).await
    }

    async fn with_recorder<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Recorder) -> FileResult<T> + Send + 'static,
    ) -> Result<T, Error> {
        let recorder = Arc::clone(&self.recorder);
        run_blocking(move || work(&mut lock(&recorder)))
            .await
            .map_err(|problem| problem.at(&self.path))
    }
}

/// Whether an error is about the whole site, and not about one page.
fn is_outage(error: &Error) -> bool {
    use ErrorKind::*;
    match error {
        Error::Refused(refusal) => refusal.kind == RefusalKind::RobotsUnreachable,
        _ => matches!(
            error.kind(),
            Connect | Dns | NonPublicAddress | RateLimited | Timeout | Tls | TooSoon
        ),
    }
}
