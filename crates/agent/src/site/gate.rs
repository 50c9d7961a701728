//! The say that a site has over each hop of a request.

use std::sync::Mutex;
use std::time::Duration;

use gatepost_evidence::{Cause, Exchange, Failure, FileKind, Probe, Request};
use gatepost_net::Gate;
use gatepost_robots::Use;
use tokio::time::Instant;
use url::Url;

use super::Web;
use super::pace::Turn;
use crate::cache::lock;
use crate::{Error, Terms};

/// How long what is only nice to have may hold up a page.
const BRIEF: Duration = Duration::from_secs(10);

/// How long a request may wait for its turn.
#[derive(Clone, Copy)]
pub(crate) enum Patience {
    /// As long as the client allows, from when it is next in line.
    Full,
    /// The same, but with no retry, since there is another way.
    Once,
    /// With no retry either.
    Until(Instant),
}

impl Patience {
    pub(crate) fn brief(web: &Web) -> Self {
        Self::Until(Instant::now() + BRIEF.min(web.settings().timeout))
    }

    pub(super) fn deadline(self, web: &Web) -> Instant {
        match self {
            Self::Full | Self::Once => Instant::now() + web.max_wait,
            Self::Until(deadline) => deadline,
        }
    }
}

/// Why, and how urgently, something is requested.
#[derive(Clone, Copy)]
pub(crate) struct Errand {
    pub purpose: Option<Use>,
    pub patience: Patience,
}

impl Web {
    pub(crate) async fn get(&self, request: Request, errand: Errand) -> Result<Exchange, Error> {
        let gate = Polite::new(self, errand);
        let exchange = match errand.patience {
            Patience::Full => self.session.fetch(request, &gate).await,
            Patience::Once | Patience::Until(_) => self.session.attempt(request, &gate).await,
        };
        gate.verdict().map(|()| exchange)
    }

    /// No robots.txt has a say over this, even where it redirects across hosts.
    pub(super) async fn get_robots(&self, url: &Url, patience: Patience) -> Result<Probe, Error> {
        let gate = Paced(Polite::new(self, Errand { purpose: None, patience }));
        let exchange =
            self.session.fetch(Probe::request(FileKind::Robots.at_root_of(url)), &gate).await;
        gate.0.verdict().map(|()| Probe::new(FileKind::Robots, exchange))
    }
}

struct Polite<'w> {
    web: &'w Web,
    errand: Errand,
    /// A gate can only give a plain failure, so the reason waits here.
    stopped: Mutex<Option<Error>>,
}

/// Waits its turn, but reads no robots.txt.
struct Paced<'w>(Polite<'w>);

impl<'w> Polite<'w> {
    fn new(web: &'w Web, errand: Errand) -> Self {
        Self { web, errand, stopped: Mutex::default() }
    }

    async fn try_admit(&self, url: &Url) -> Result<Turn<'w>, Error> {
        let Self { web, errand: Errand { purpose, patience }, .. } = *self;
        let rules = web.rules(url, patience).await?;
        rules.permit(&web.token, url).map_err(Error::Refused)?;
        let mut terms = Terms::default();
        terms.add_robots(&rules.robots.for_agent(&web.token), url);
        terms.permit(purpose, url).map_err(Error::Refused)?;
        web.wait_for_turn(url, rules.delay(&web.token), patience).await
    }

    fn stop(&self, error: Error) -> Failure {
        let failure = Failure::new(Cause::Disallowed, error.to_string());
        *lock(&self.stopped) = Some(error);
        failure
    }

    fn verdict(&self) -> Result<(), Error> {
        lock(&self.stopped).take().map_or(Ok(()), Err)
    }
}

impl<'w> Gate for Polite<'w> {
    type Pass = Turn<'w>;

    async fn admit(&self, url: &Url) -> Result<Turn<'w>, Failure> {
        Box::pin(self.try_admit(url)).await.map_err(|error| self.stop(error))
    }

    fn observe(&self, attempt: &Exchange, pause: Option<Duration>) {
        let pause = match attempt.status() {
            Some(429) => attempt.retry_after().or(pause),
            Some(503) => attempt.retry_after(),
            _ => None,
        };
        self.web.pause(attempt.final_url(), pause.unwrap_or_default());
    }
}

impl<'w> Gate for Paced<'w> {
    type Pass = Turn<'w>;

    async fn admit(&self, url: &Url) -> Result<Turn<'w>, Failure> {
        let turn = self.0.web.wait_for_turn(url, Duration::ZERO, self.0.errand.patience);
        turn.await.map_err(|error| self.0.stop(error))
    }
}
