//! Looks up what a host's own robots.txt answered over time, for programs that apply it to URLs.

use gatepost_evidence::State;

use crate::error::StoreResult;
use crate::model::{File, ObservedFile, Pass, Role, StoredObservation, Time, authority_of};
use crate::store::{self, Census, Scope};

/// Names a stored body within one census.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct BodyId(i64);

#[derive(Clone, Copy, Debug)]
pub struct HostAnswer {
    pub observed_at: Time,
    pub state: State,
    /// The body that a crawler would read its rules from. Without one, a definite state allows everything.
    pub body: Option<BodyId>,
}

impl Census {
    /// Lists every answer that `host` itself gave for robots.txt. `host` has its port, unless that is the default.
    ///
    /// A domain's row may hold the answer of `www.` and that domain. It then counts for the latter alone,
    /// unless the domain redirected there.
    pub fn robots_answers(&self, host: &str) -> StoreResult<Vec<HostAnswer>> {
        let is_of_host = |found: &ObservedFile<'_>| {
            let asked = found.observation.origin.as_deref().map(authority_of);
            let answered = found.result.final_url.as_deref().and_then(|url| {
                url.strip_suffix("/robots.txt").filter(|origin| origin.ends_with(host))
            });
            asked.map_or(found.state() == State::Unreachable, |asked| asked == host)
                || answered.map(authority_of) == Some(host) && found.state().is_definite()
        };
        let answer = |ObservedFile { observation, result }: ObservedFile<'_>| HostAnswer {
            observed_at: observation.probed_at,
            state: result.verdict.state,
            body: result.body.filter(|_| matches!(result.status, Some(200..300))).map(BodyId),
        };
        let mut answers = Vec::new();
        for name in [host].into_iter().chain(host.strip_prefix("www.")) {
            let history = store::find_history(self, Scope::Name(name))?.unwrap_or_default();
            let trusted = history.counted_observations().filter(|it| !it.is_suspect);
            let trusted = trusted.filter(|it| name == host || it.origin.is_some());
            let mut last: Option<ObservedFile<'_>> = None;
            for found in trusted.filter_map(|it| it.file(File::Robots)) {
                if !is_of_host(&found) {
                    if name == host && found.observation.origin.is_some() {
                        answers.push(self.answer_before_www(host, found.observation)?);
                    }
                } else if last.is_none_or(|last| !last.is_preferred_to(found)) {
                    last = Some(last.map_or(found, |last| last.merged_with(found)));
                    answers.push(answer(found));
                }
            }
        }
        Ok(answers)
    }

    /// What a domain itself answered, in a probe that then turned to its `www.` host.
    fn answer_before_www(
        &self,
        host: &str,
        observation: &StoredObservation,
    ) -> StoreResult<HostAnswer> {
        let exchanges = store::exchanges_of(self, observation.id)?;
        let has_redirected_to_a_page = exchanges
            .iter()
            .any(|it| it.role == Role::DroppedPath && authority_of(&it.url) == host);
        let state = if has_redirected_to_a_page { State::Absent } else { State::Unreachable };
        Ok(HostAnswer { observed_at: observation.probed_at, state, body: None })
    }

    /// How many domains the census has, whether or not they have been probed.
    pub fn domain_count(&self) -> StoreResult<usize> {
        store::count_domains(self, Pass::RUN)
    }

    /// Returns the id and name of the domain that is stored after the one with the id `id`.
    pub fn domain_after(&self, id: i64) -> StoreResult<Option<(i64, String)>> {
        store::domain_after(self, id)
    }

    pub fn body(&self, BodyId(id): BodyId) -> StoreResult<Vec<u8>> {
        store::body_with_id(self, id)
    }
}
