//! The report's sections on how the census was made, and on what it cannot tell.

use gatepost_census::list::list_counts;
use gatepost_census::report::{Method, Report};
use gatepost_census::{ArchiveSummary, PassKind, RunSession};
use gatepost_text::{count, grouped, join_some};
use serde_json::Value;

use super::super::archives::contents;
use super::super::evidence::known_facts;
use super::adoption::ranks;
use crate::render::document::{Block, Document, row};

const PROBLEMS_SHOWN: usize = 10;
const SESSIONS_SHOWN: usize = 8;
/// The JSON key of each stored setting, with its label in the report.
const SETTINGS: [(&str, &str); 14] = [
    ("ranks", "Rank list"),
    ("ranks_sha256", "Rank list SHA-256"),
    ("user_agent", "User-Agent"),
    ("accept", "Accept"),
    ("accept_encoding", "Accept-Encoding"),
    ("timeout", "Timeout, seconds"),
    ("retries", "Retries"),
    ("concurrency", "Concurrency"),
    ("per_ip", "Per address"),
    ("rate", "Starts a second"),
    ("dns", "Resolvers"),
    ("allow_net", "Opened ranges"),
    ("proxy", "Proxy"),
    ("connect_to", "Rerouted"),
];

pub(super) fn add_method(document: &mut Document, report: &Report) {
    let method = &report.method;
    document.heading("Method");
    if let Some(archives) = &method.archives {
        add_archives(document, archives);
    } else {
        add_requests(document, method);
    }
    document.add(facts(method));
    let strata = method.strata.iter().map(|stratum| {
        let band = report.bands.iter().find(|band| band.name == stratum.band);
        row![ranks(stratum.band), stratum.population, band.map_or(0, |band| band.probed)]
    });
    document.grid(&["Stratum", "In the list", "Probed"], strata);
    let sessions = method.sessions.iter().map(|session| {
        let RunSession { pass, started_at, ended_at, version, settings } = session;
        let worker = settings.get("worker").map_or("coordinator".to_owned(), in_words);
        let ended = ended_at.map_or("did not end".to_owned(), |time| time.to_the_second());
        row![format!("{pass}, {worker}"), started_at.to_the_second(), ended, &**version]
    });
    document.long_grid(SESSIONS_SHOWN, &["Session", "From (UTC)", "To", "Version"], sessions);
    let notices = Vec::from_iter(method.notices.iter().map(|notice| {
        let (first, times) = (notice.first_at.to_the_second(), count(notice.times, "time"));
        format!("{first} UTC, {times} in all: {}", notice.message)
    }));
    if !notices.is_empty() {
        document.subheading("What gatepost noticed of its own side");
        document.add(Block::Bullets(notices));
    }
    document.heading("What this cannot tell");
    document.add(Block::Bullets(report.caveats.clone()));
}

fn add_requests(document: &mut Document, method: &Method) {
    document.say(format!(
        "Each domain was asked for /robots.txt over HTTPS, then HTTP, then both with www., and the first origin to answer for /llms.txt. \
        Each answer was judged by its body, and an llms.txt also against a control request for a random name beside it. robots.txt was {}.",
        if method.plan.ignore_robots { "not obeyed" } else { "obeyed" }
    ));
}

fn add_archives(document: &mut Document, archives: &ArchiveSummary) {
    document.say(format!(
        "{} Each answer was judged by its body, with no control request. A host's state is its latest definite answer.",
        contents(archives)
    ));
    let problems =
        Vec::from_iter(archives.problems.iter().take(PROBLEMS_SHOWN).map(ToString::to_string));
    if !problems.is_empty() {
        document.add(Block::Bullets(problems));
    }
}

pub(super) fn dates(method: &Method) -> String {
    match [method.first_probed_at, method.last_probed_at].map(|time| Some(time?.to_the_second())) {
        [Some(first), Some(last)] => format!("from {first} to {last} UTC"),
        _ => "not yet".to_owned(),
    }
}

fn facts(method: &Method) -> Block {
    let Method { list, plan, .. } = method;
    let counts = list_counts(list.domains, list.duplicates, list.bad_rows);
    let analysers = Vec::from_iter(method.analysers.iter().map(u32::to_string)).join(" and ");
    let revised = (method.verdicts_revised > 0).then(|| count(method.verdicts_revised, "verdict"));
    let fixed = [
        ("List", Some(format!("{}: {counts}", list.name))),
        ("List id", plan.list_id.clone()),
        ("List SHA-256", Some(plan.list_sha256.clone())),
        ("Sample", plan.sample.map(|it| format!("{}, seed {}", grouped(it.size.get()), it.seed))),
        ("Shard", plan.shard.clone()),
        ("Probed", Some(dates(method))),
        ("Software", Some(format!("gatepost {}, analyser {analysers}", method.reported_by))),
        ("Judged again", revised),
    ];
    let settings = SETTINGS.map(|(key, name)| (name, setting(&method.sessions, key)));
    known_facts(fixed.into_iter().chain(settings))
}

/// Lists the distinct values that a setting had in the run and its rechecks.
fn setting(sessions: &[RunSession], key: &str) -> Option<String> {
    let own = sessions.iter().filter(|session| session.pass != PassKind::Crosscheck);
    let mut values = Vec::new();
    for value in own.filter_map(|session| session.settings.get(key)).map(in_words) {
        if !values.contains(&value) && !value.is_empty() {
            values.push(value);
        }
    }
    (!values.is_empty()).then(|| join_some(&values, 6))
}

fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(is_on) => if *is_on { "yes" } else { "no" }.to_owned(),
        Value::Array(items) => Vec::from_iter(items.iter().map(in_words)).join(" "),
        other => other.as_f64().map(|number| number.to_string()).unwrap_or_default(),
    }
}
