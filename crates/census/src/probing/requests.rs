//! The requests of one attempt at a domain, and their order.

use gatepost_evidence::{Cause, Exchange, FileKind, Probe, Request};
use gatepost_net::Gate;
use gatepost_polite::RobotsGate;
use url::Url;

use super::attempt::{Abort, Attempt, AttemptOutcome, NetworkSignals};
use super::domain_probes::{DomainProbes, JudgedProbe};
use super::failure::{SuspectFailure, is_worth_retrying};
use super::origin_rules::AttemptScheduler;
use super::prober::Prober;
use super::task::Task;
use crate::model::Time;

/// How much of llms-full.txt is read.
const FULL_START_BYTES: usize = 64 << 10;

/// Makes the requests that earlier attempts left open, and then releases the task's permits.
pub(super) async fn run_attempt(
    prober: &Prober,
    task: &mut Task,
) -> (AttemptOutcome, NetworkSignals) {
    let mut probes = task.probes.take().unwrap_or_else(|| {
        let (taken_at, began_at) = (task.taken_at, Time::now());
        Box::new(DomainProbes { taken_at, began_at, ..DomainProbes::default() })
    });
    let attempt = Attempt::new(prober, task);
    let scheduler = AttemptScheduler::new(&attempt, std::mem::take(&mut probes.other_origins));
    let gate =
        RobotsGate { scheduler: &scheduler, agent: prober.client.product_token(), purpose: None };
    let abort = probe_files(&attempt, &gate, task, &mut probes).await.err();
    probes.other_origins = scheduler.into_fetched_rules();
    let mut signals = attempt.finish(task);
    signals.suspect_failure =
        signals.suspect_failure.or(probes.was_refused().then_some(SuspectFailure::Connect));
    task.probes = (abort.is_none() || probes.robots.is_some()).then_some(probes);
    (abort.map_or(AttemptOutcome::Completed, |Abort(outcome)| outcome), signals)
}

async fn probe_files(
    attempt: &Attempt<'_>,
    gate: &RobotsGate<'_, AttemptScheduler<'_, '_>>,
    task: &Task,
    probes: &mut DomainProbes,
) -> Result<(), Abort> {
    if probes.robots.is_some() && task.is_repeat() {
        retry_earlier_origins(attempt, probes).await?;
    }
    match &mut probes.robots {
        None => probes.robots = find_origin(attempt, task, &mut probes.unanswered).await?,
        Some(robots) if robots.needs_retry() => {
            let again = attempt.fetch_robots(robots.probe.file.request.url.clone()).await?;
            robots.update(again);
        }
        Some(_) => {}
    }
    let Some(robots) = &mut probes.robots else { return Ok(()) };
    let dropped_paths = &mut probes.dropped_paths;
    restore_dropped_path(attempt, attempt, robots, dropped_paths).await?;
    attempt.release_memory(robots);
    gate.scheduler.add_own_rules(robots);
    let request = |kind: FileKind| Probe::request(kind.at_root_of(&robots.probe.file.request.url));
    let llms = request(FileKind::Llms);
    probe_file(attempt, gate, FileKind::Llms, llms, &mut probes.llms, dropped_paths).await?;
    if attempt.prober.settings.full {
        let request = Request { max_bytes: FULL_START_BYTES, ..request(FileKind::LlmsFull) };
        probe_file(attempt, gate, FileKind::LlmsFull, request, &mut probes.full, dropped_paths)
            .await?;
    }
    Ok(())
}

/// Tries HTTPS, HTTP, and then both with `www.`, and returns the first robots.txt response.
async fn find_origin(
    attempt: &Attempt<'_>,
    task: &Task,
    unanswered: &mut Vec<Probe>,
) -> Result<Option<JudgedProbe>, Abort> {
    unanswered.clear();
    let name = &task.domain.name;
    let prefixes = if name.starts_with("www.") { &[""][..] } else { &["", "www."] };
    for prefix in prefixes {
        for scheme in ["https", "http"] {
            let Ok(url) = Url::parse(&format!("{scheme}://{prefix}{name}/robots.txt")) else {
                continue;
            };
            if attempt.is_known_dead(&url).await {
                continue;
            }
            let probe = attempt.fetch_robots(url).await?;
            if probe.file.response.is_some() {
                return Ok(Some(JudgedProbe::new(probe)));
            }
            unanswered.push(probe);
        }
        // If DNS failed, our resolver may be at fault, so retry the bare name before trying `www.`.
        let is_dns_failure = |probe: &Probe| {
            matches!(probe.file.cause(), Some(Cause::DnsServfail | Cause::DnsTimeout))
        };
        if !task.has_been_retried() && unanswered.iter().all(is_dns_failure) {
            break;
        }
    }
    Ok(None)
}

/// Retries the preferred origins. A fallback may have been used only because of a transient
/// failure, and is often another site, such as a server's default page on port 80.
async fn retry_earlier_origins(
    attempt: &Attempt<'_>,
    probes: &mut DomainProbes,
) -> Result<(), Abort> {
    for nth in 0..probes.unanswered.len() {
        let earlier = &probes.unanswered[nth].file;
        if !is_worth_retrying(earlier) {
            continue;
        }
        let probe = attempt.fetch_robots(earlier.request.url.clone()).await?;
        if probe.file.response.is_some() {
            probes.unanswered.truncate(nth);
            (probes.robots, probes.llms, probes.full) = (Some(JudgedProbe::new(probe)), None, None);
            break;
        }
        probes.unanswered[nth] = probe;
    }
    Ok(())
}

/// Asks for a file again at the site's other origin, if a redirect led there without the path. The
/// first answer stands if that origin gives none.
async fn restore_dropped_path(
    attempt: &Attempt<'_>,
    gate: &impl Gate,
    judged: &mut JudgedProbe,
    dropped_paths: &mut Vec<Exchange>,
) -> Result<(), Abort> {
    let file = &judged.probe.file;
    // Two origins may drop each other's paths, so no URL is asked for twice.
    let is_new = |url: &Url| dropped_paths.iter().all(|it| it.request.url != *url);
    let Some(url) =
        file.url_with_dropped_path().filter(|it| !judged.verdict.is_present() && is_new(it))
    else {
        return Ok(());
    };
    let again = attempt.fetch(Request { url, ..file.request.clone() }, gate).await?;
    if again.response.is_some() || again.cause().is_some_and(Cause::is_our_choice) {
        let again = JudgedProbe::new(Probe::new(judged.probe.kind, again));
        let first = std::mem::replace(judged, again).probe.file;
        dropped_paths.retain(|earlier| earlier.request.url != first.request.url);
        dropped_paths.push(first);
    }
    Ok(())
}

/// Requests a file and then its control, skipping whichever an earlier attempt completed.
async fn probe_file(
    attempt: &Attempt<'_>,
    gate: &RobotsGate<'_, AttemptScheduler<'_, '_>>,
    kind: FileKind,
    request: Request,
    earlier_result: &mut Option<JudgedProbe>,
    dropped_paths: &mut Vec<Exchange>,
) -> Result<(), Abort> {
    let judged = match earlier_result {
        Some(judged) if !judged.needs_retry() && !judged.waits_for_robots() => judged,
        _ => {
            let probe = Probe::new(kind, attempt.fetch(request, gate).await?);
            match earlier_result {
                Some(judged) => judged.update(probe),
                None => earlier_result.insert(JudgedProbe::new(probe)),
            }
        }
    };
    restore_dropped_path(attempt, gate, judged, dropped_paths).await?;
    if judged.lacks_control() {
        let control =
            attempt.fetch(gatepost_net::control_request(&judged.probe.file.request), gate).await?;
        judged.add_control(control);
    }
    attempt.release_memory(judged);
    Ok(())
}
