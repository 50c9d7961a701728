//! The `check_site` tool. It obeys the site's robots.txt, has a deadline, and answers in few words.

use std::time::Duration;

use gatepost_audit::{CheckSettings, Report, Target};
use gatepost_crawlers::Registry;
use gatepost_polite::run_blocking;
use gatepost_text::count;
use tokio::runtime::Handle;

use crate::client::web_address;
use crate::{Client, Error, RefusalKind};

const DEADLINE: Duration = Duration::from_secs(50);
const TOO_SLOW: &str = "the check takes too long here; `gatepost check` has no deadline";
/// The site is not the user's own, and the check must end before its deadline.
const MAX_PAGES: usize = 10;
const FINDINGS_SHOWN: usize = 30;

pub(super) async fn check(client: &Client, url: &str) -> Result<String, Error> {
    let (url, fetcher) = (web_address(url)?, &client.fetcher);
    match fetcher.permit(&url).await {
        // An unreachable robots.txt is a finding to report. The check then requests nothing else.
        Err(Error::Refused(refusal)) if refusal.kind == RefusalKind::RobotsUnreachable => {}
        outcome => drop(outcome?),
    }
    // The check has a rate limiter of its own, which does not know of this client's pauses.
    let paused = fetcher.client.wait_for_pause(&url, fetcher.brief_wait()).await;
    paused.map_err(|denied| Error::denied(*denied, client.agent()))?;
    let (network, runtime) = (fetcher.client.network().clone(), Handle::current());
    let settings = CheckSettings {
        obeys_robots_as: Some(client.agent().to_owned()),
        guards_target: true,
        max_pages: MAX_PAGES,
        ..CheckSettings::default()
    };
    // If the call is cancelled, this sender is dropped, which stops the check.
    let (_sender, cancelled) = tokio::sync::oneshot::channel::<()>();
    // The check runs on a thread of its own, because its future is not `Send`.
    run_blocking(move || {
        let (target, registry) = (Target::Site(url.clone()), Registry::builtin());
        let check = gatepost_audit::check(&target, &settings, &registry, network);
        let outcome = runtime.block_on(async {
            tokio::select! {
                outcome = check => Some(outcome),
                _ = tokio::time::timeout(DEADLINE, cancelled) => None,
            }
        });
        match outcome {
            Some(Ok(report)) => Ok(summarize(&report)),
            Some(Err(error)) => Err(Error::Invalid(error.to_string())),
            None => Err(Error::unreadable(&url, TOO_SLOW)),
        }
    })
    .await
}

fn summarize(report: &Report) -> String {
    let mut text = String::new();
    for (name, file) in [("robots.txt", &report.robots), ("llms.txt", &report.llms)] {
        text += &format!("{name}: {} ({})\n", file.state, file.reason);
    }
    for summary in &report.uses {
        let signals = summary.signals.iter().map(|it| &*it.description);
        let signals = Vec::from_iter(signals).join("; ");
        text += &format!("{}: {} ({signals})\n", summary.label, summary.answer);
    }
    text.extend(report.sampled.iter().map(|sample| format!("sampled {sample}\n")));
    text += &count(report.findings.len(), "finding");
    if report.findings.len() > FINDINGS_SHOWN {
        text += &format!(", of which the first {FINDINGS_SHOWN}");
    }
    for it in report.findings.iter().take(FINDINGS_SHOWN) {
        let line = it.line.map(|line| format!(" line {line}")).unwrap_or_default();
        let (severity, rule, message) = (it.severity, &it.rule, &it.message);
        text += &format!("\n- {severity} {rule} at {}{line}: {message} Help: {}", it.url, it.help);
    }
    text + "\n"
}
