//! Runs a pass: finds its seeds, keeps some visits in flight, and hands each to the recorder in order.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use gatepost_polite::{lock, run_blocking};
use gatepost_robots::Use;
use tokio::task::JoinSet;
use url::Url;

use super::database::{Database, FileProblem, FileResult};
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
        let (mut tasks, mut started) = (JoinSet::new(), VecDeque::<Entry>::new());
        let (mut ended, mut outages) =
            (HashMap::<i64, Result<Visited, Skip>>::new(), HashMap::<i64, Error>::new());
        let mut outages_in_a_row = 0;
        loop {
            let mut ready = Vec::new();
            while let Some(outcome) = started.front().and_then(|entry| ended.remove(&entry.id)) {
                ready.extend(started.pop_front().map(|entry| (entry, outcome)));
            }
            let mut stop = None;
            for (entry, _) in &ready {
                let outage = outages.remove(&entry.id);
                outages_in_a_row = if outage.is_some() { outages_in_a_row + 1 } else { 0 };
                stop = stop.or(outage.filter(|_| outages_in_a_row >= MAX_OUTAGES_IN_A_ROW));
            }
            let (last, in_flight) = (started.back().cloned(), started.len());
            let next = self.with_recorder(move |recorder| {
                ready
                    .into_iter()
                    .try_for_each(|(entry, outcome)| recorder.record(&entry, outcome))?;
                recorder.next_visits(last, in_flight, MAX_IN_FLIGHT)
            });
            let next = next.await?;
            if let Some(error) = stop {
                self.with_recorder(Recorder::commit).await?;
                return Err(error);
            }
            for (entry, visit) in next {
                let (id, fetcher, purpose) = (entry.id, Arc::clone(self.fetcher), self.purpose);
                // The early visit could not know of a twin that only llms.txt lists.
                let is_made = |it: &mut (Url, _)| {
                    it.0 == entry.url && visit.as_ref().is_ok_and(|it| it.listed_twin.is_none())
                };
                match (self.first_visit.take_if(is_made), visit) {
                    (_, Err(skip)) => drop(ended.insert(id, Err(skip))),
                    (Some((_, outcome)), _) => drop(tasks.spawn(async move { (id, outcome) })),
                    (None, Ok(visit)) => {
                        drop(tasks.spawn(async move { (id, visit.run(&fetcher, purpose).await) }))
                    }
                }
                started.push_back(entry);
            }
            let Some(first) = started.front().map(|entry| entry.id) else { return Ok(()) };
            let mut is_committed = false;
            while !ended.contains_key(&first) {
                match tokio::time::timeout(COMMIT_EVERY, tasks.join_next()).await {
                    Ok(Some(Ok((id, outcome)))) => {
                        let error = outcome.as_ref().err();
                        outages.extend(error.filter(|it| is_outage(it)).map(|it| (id, it.clone())));
                        self.first_error = self.first_error.take().or(error.cloned());
                        ended.insert(id, outcome.map_err(|error| Skip::of_error(&error)));
                    }
                    Ok(Some(Err(error))) if error.is_panic() => {
                        std::panic::resume_unwind(error.into_panic())
                    }
                    // The runtime is shutting down, and is about to drop this task too.
                    Ok(_) => std::future::pending().await,
                    Err(_) if is_committed => {}
                    Err(_) => {
                        is_committed = self.with_recorder(Recorder::commit).await.map(|()| true)?
                    }
                }
            }
        }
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
