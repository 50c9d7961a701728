//! `check` for a model: as a visitor, in bounded time, and in few words.

use std::time::Duration;

use gatepost_audit::{CheckSettings, Report, Target};
use gatepost_crawlers::Registry;
use gatepost_text::count;
use tokio::runtime::Handle;

use crate::client::web_address;
use crate::fetch::off_the_runtime;
use crate::site::Patience;
use crate::{Client, Error};

const DEADLINE: Duration = Duration::from_secs(50);
const FINDINGS_SHOWN: usize = 30;

pub(super) async fn check(client: &Client, url: &str) -> Result<String, Error> {
    let (url, web) = (web_address(url)?, &client.0);
    let rules = web.rules(&url, Patience::Full).await?;
    // That robots.txt is down is the finding, and the check then asks for nothing else.
    if !rules.robots.is_unreachable() {
        rules.permit(&web.token, &url).map_err(Error::Refused)?;
    }
    // It keeps its own pace, so any pause that is due comes first.
    drop(web.wait_for_turn(&url, Duration::ZERO, Patience::brief(web)).await?);
    let (network, runtime) = (web.settings().clone(), Handle::current());
    let settings = CheckSettings {
        visitor: Some(web.token.clone()),
        guards_target: true,
        ..CheckSettings::default()
    };
    let (_awaited, cancelled) = tokio::sync::oneshot::channel::<()>();
    // On a thread of its own, since a check holds what cannot be sent between them.
    off_the_runtime(move || {
        let (target, registry) = (Target::Site(url.clone()), Registry::builtin());
        let check = gatepost_audit::check(&target, &settings, &registry, network);
        let outcome = runtime.block_on(async {
            tokio::select! {
                outcome = check => Some(outcome),
                _ = tokio::time::timeout(DEADLINE, cancelled) => None,
            }
        });
        match outcome {
            Some(Ok(report)) => Ok(in_words(&report)),
            Some(Err(error)) => Err(Error::Invalid(error.to_string())),
            None => Err(Error::unreadable(
                &url,
                "the check takes too long here; `gatepost check` has no deadline",
            )),
        }
    })
    .await
}

fn in_words(report: &Report) -> String {
    let files = [("robots.txt", &report.robots), ("llms.txt", &report.llms)];
    let files =
        files.into_iter().map(|(name, file)| format!("{name}: {} ({})\n", file.state, file.reason));
    let findings = report.findings.iter().take(FINDINGS_SHOWN).map(|it| {
        let line = it.line.map(|line| format!(" line {line}")).unwrap_or_default();
        format!(
            "- {} {} at {}{line}: {} Help: {}\n",
            it.severity, it.rule, it.url, it.message, it.help
        )
    });
    let shown = if report.findings.len() > FINDINGS_SHOWN {
        format!(", of which the first {FINDINGS_SHOWN}")
    } else {
        String::new()
    };
    files
        .chain([format!("{}{shown}\n", count(report.findings.len(), "finding"))])
        .chain(findings)
        .collect()
}
