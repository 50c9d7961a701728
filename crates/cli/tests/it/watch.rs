//! `gatepost watch`

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU16, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use gatepost_testweb::{Dns, Reply, Site};
use serde_json::Value;
use tempfile::TempDir;

use crate::harness::*;
use crate::server::{Server, get};

const CDN_BLOCK: &str = "User-agent: ClaudeBot\nDisallow: /\n\n";
const EVERY_PATH: &str = "*";

/// A healthy site whose answers can be replaced.
struct Watched {
    site: Site,
    replaced: Arc<Mutex<HashMap<&'static str, Reply>>>,
    dns: Dns,
    work: TempDir,
}

impl Watched {
    fn start() -> Self {
        let replaced = Arc::<Mutex<HashMap<&str, Reply>>>::default();
        let theirs = Arc::clone(&replaced);
        let site = Site::named("site.test").otherwise(move |seen| {
            let replaced = theirs.lock().unwrap();
            let usual = || match &*seen.path {
                "/" => Reply::html("Acme", "Welcome"),
                "/robots.txt" => Reply::text(ROBOTS),
                "/llms.txt" => Reply::text(listing(&["/a.md"])),
                "/a.md" => page(),
                _ => Reply::empty(404),
            };
            replaced.get(&*seen.path).or(replaced.get(EVERY_PATH)).cloned().unwrap_or_else(usual)
        });
        Self { site: site.start(), replaced, dns: Dns::start(&[]), work: folder(&[]) }
    }

    fn answer(&self, path: &'static str, reply: Reply) -> &Self {
        *self.replaced.lock().unwrap() = HashMap::from([(path, reply)]);
        self
    }

    fn mend(&self) -> &Self {
        self.replaced.lock().unwrap().clear();
        self
    }

    fn command(&self, flags: &[&str]) -> Command {
        let network = [
            format!("--dns={}", self.dns.address),
            format!("--connect-to={}", self.site.connect_to()),
        ];
        let usual = [
            "watch",
            &self.site.url("/"),
            "--state-dir=state",
            "--confirm-after=0",
            "--retries=0",
            &network[0],
            &network[1],
        ];
        command_in(self.work.path(), &[&usual, flags].concat())
    }

    fn once(&self, flags: &[&str]) -> Run {
        self.command(&[flags, &["--once"]].concat()).output().unwrap().into()
    }

    /// The alerts of one round, without their times and targets.
    fn alerts(&self, flags: &[&str]) -> Vec<String> {
        let run = self.once(flags);
        assert!(run.code < 2, "{}", run.stderr);
        run.stdout.lines().map(|line| line.splitn(3, ' ').nth(2).unwrap().to_owned()).collect()
    }
}

#[test]
fn an_outage_a_recovery_and_a_cdns_block_are_three_alerts() {
    for broken in ["/robots.txt", EVERY_PATH] {
        let watched = Watched::start();
        let mut alerts = watched.alerts(&[]);
        for (path, reply) in [
            (broken, Reply::empty(503)),
            (broken, Reply::empty(502)),
            ("/robots.txt", Reply::text(ROBOTS)),
            ("/robots.txt", Reply::text(format!("# Built anew\n{ROBOTS}"))),
            ("/robots.txt", Reply::text(format!("{CDN_BLOCK}{ROBOTS}"))),
            ("/robots.txt", Reply::text(format!("{ROBOTS}\n{CDN_BLOCK}"))),
        ] {
            alerts.extend(watched.answer(path, reply).alerts(&[]));
        }
        assert_eq!(alerts.len(), 3, "{alerts:?}");
        assert!(
            alerts[0].starts_with("problem: robots.txt answers 503, so compliant crawlers stop"),
            "{alerts:?}"
        );
        assert!(alerts[1].starts_with("recovery: robots.txt is served again"), "{alerts:?}");
        assert_eq!(alerts[2], "change: the policy changed: ClaudeBot: allowed to blocked at /");
    }
}

#[test]
fn each_fault_is_told_once_and_so_is_its_end() {
    let watched = Watched::start();
    assert_eq!(watched.once(&[]).succeeded().stdout, "");
    let wall =
        Reply::html("Just a moment...", "Checking").status(403).header("cf-mitigated", "challenge");
    for (path, reply, words) in [
        ("/robots.txt", wall, "robots.txt became a challenge"),
        (
            "/robots.txt",
            Reply::empty(404),
            "robots.txt vanished: it answers 404, so crawlers find no rules",
        ),
        ("/llms.txt", Reply::empty(404), "llms.txt vanished"),
        ("/llms.txt", Reply::html("Acme", "Welcome"), "the body is an HTML page"),
        ("/a.md", Reply::empty(404), "/a.md answers 404"),
    ] {
        let alerts = watched.answer(path, reply).alerts(&[]);
        assert!(
            alerts.len() == 1 && alerts[0].starts_with("problem: ") && alerts[0].contains(words),
            "{alerts:?}"
        );
        let again = watched.once(&[]);
        assert_eq!((again.code, &*again.stdout), (1, ""));
        let alerts = watched.mend().alerts(&[]);
        assert!(alerts.len() == 1 && alerts[0].starts_with("recovery: "), "{alerts:?}");
    }
    let closed = format!("--connect-to=site.test::{}", crate::server::free_address());
    let dead = run_in(
        watched.work.path(),
        &[
            "watch",
            &watched.site.url("/"),
            "--once",
            "--state-dir=state",
            "--confirm-after=0",
            &closed,
        ],
        b"",
    );
    dead.assert_says("problem: the site cannot be reached");
    assert_eq!(watched.alerts(&[]), ["recovery: the site answers again"]);
}

#[test]
fn what_was_never_there_is_no_alert_and_a_blip_is_none_either() {
    let watched = Watched::start();
    assert_eq!(watched.answer("/llms.txt", Reply::empty(404)).once(&[]).succeeded().stdout, "");
    assert_eq!(watched.mend().alerts(&[]), ["change: llms.txt appeared"]);

    let asked = AtomicUsize::new(0);
    let flaky = healthy().handle("/robots.txt", move |_| {
        Reply::text(ROBOTS).status(if asked.fetch_add(1, SeqCst) == 0 { 503 } else { 200 })
    });
    let flaky = Watched { site: flaky.start(), ..Watched::start() };
    assert_eq!(flaky.once(&[]).succeeded().stdout, "");
}

#[test]
fn the_served_file_is_held_against_the_expected_one() {
    let (watched, flags) = (Watched::start(), ["--expect=rules", "--format=json"]);
    std::fs::write(
        watched.work.path().join("rules"),
        format!("\u{feff}{}\r\n", ROBOTS.replace('\n', " \r\n")),
    )
    .unwrap();
    assert_eq!(watched.once(&flags).succeeded().stdout, "");
    let alerts = watched
        .answer("/robots.txt", Reply::text(format!("{CDN_BLOCK}{ROBOTS}")))
        .once(&flags)
        .json_lines();
    assert_eq!(
        (alerts.len(), &alerts[0]["changes"][0]["kind"], &alerts[0]["changes"][1]["kind"]),
        (1, &"expected".into(), &"policy".into())
    );
    assert_eq!(
        alerts[0]["changes"][0]["message"],
        "robots.txt differs from rules at line 1: ClaudeBot: allowed to blocked at /"
    );
    watched.once(&["--expect=gone"]).assert_refused("no such file");
}

#[test]
fn a_webhook_gets_each_alert_once_in_order_across_restarts() {
    let (watched, status) = (Watched::start(), Arc::new(AtomicU16::new(500)));
    let theirs = Arc::clone(&status);
    let hook =
        Site::named("hook.test").otherwise(move |_| Reply::empty(theirs.load(SeqCst))).start();
    let flags = [
        &*format!("--webhook={}", hook.url("/SECRET")),
        &format!("--connect-to={}", hook.connect_to()),
    ]
    .map(str::to_owned);
    let flags = flags.each_ref().map(String::as_str);
    watched.once(&flags).succeeded();
    let failed = watched
        .answer("/robots.txt", Reply::text(format!("{ROBOTS}Disallow: /<!channel>&")))
        .once(&flags);
    assert!(
        failed.code == 2
            && failed.stderr.contains("keeping 1 alert")
            && !failed.stderr.contains("SECRET"),
        "{}",
        failed.stderr
    );
    let attempts = hook.seen().len();
    assert_eq!(attempts, 3);

    status.store(200, SeqCst);
    assert_eq!([watched.mend().alerts(&flags).len(), watched.alerts(&flags).len()], [1, 0]);
    let posts = Vec::from_iter(hook.seen().into_iter().skip(attempts));
    assert!(
        posts
            .iter()
            .all(|post| post.method == "POST" && post.header("content-type") == "application/json")
    );
    let texts = Vec::from_iter(
        posts
            .iter()
            .map(|post| serde_json::from_slice::<Value>(&post.body).unwrap()["text"].to_string()),
    );
    assert!(
        texts.len() == 2
            && texts[0].contains("allowed to blocked at")
            && texts[1].contains("blocked to allowed"),
        "{texts:?}"
    );
    assert!(texts[0].contains("&amp;") && !texts[0].contains('<'), "{texts:?}");
}

#[test]
fn a_damaged_or_newer_state_is_refused() {
    let watched = Watched::start();
    watched.once(&[]).succeeded();
    let mut files = std::fs::read_dir(watched.work.path().join("state"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let state = files.find(|path| path.extension().unwrap() == "json").unwrap();
    for (text, cause) in [(r#"{"version": 2}"#, "upgrade"), ("{", "damaged")] {
        std::fs::write(&state, text).unwrap();
        watched.once(&[]).assert_refused(cause);
    }
}

/// Runs on an interval until an outage is told and saved; gives the metrics, and is then killed.
fn metrics_in_an_outage(watched: &Watched) -> String {
    let mut process = watched.command(&["--interval=0.1", "--metrics=0"]).spawn().unwrap();
    let mut notes = BufReader::new(process.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut alerts = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = notes.next().unwrap().split('/').nth(2).unwrap().to_owned();
    let _running = Server { address: address.parse().unwrap(), process };
    assert!(notes.next().unwrap().starts_with("watching "));
    watched.once(&[]).assert_refused("another gatepost watches");
    watched.answer("/robots.txt", Reply::empty(503));
    assert!(alerts.next().unwrap().contains("problem: robots.txt answers 503"));
    let rounds = || {
        get(&address, "/metrics")
            .1
            .lines()
            .find(|line| line.starts_with("gatepost_watch_rounds_total"))
            .map(str::to_owned)
    };
    let before = rounds();
    assert!(
        (0..1000)
            .inspect(|_| std::thread::sleep(std::time::Duration::from_millis(20)))
            .any(|_| rounds() != before)
    );
    get(&address, "/metrics").1
}

#[test]
fn a_watch_that_is_killed_goes_on_where_it_was() {
    let watched = Watched::start();
    let open = format!(
        "gatepost_watch_problems{{kind=\"robots\",target=\"{}\"}} 1\n",
        watched.site.url("/")
    );
    assert!(metrics_in_an_outage(&watched).contains(&open));
    assert_eq!(watched.alerts(&[]), [""; 0]);
    assert_eq!(watched.mend().alerts(&[]), ["recovery: robots.txt is served again"]);
}

#[test]
#[ignore = "needs promtool"]
fn promtool_accepts_the_metrics_and_the_rules_that_use_them() {
    let (metrics, rules) =
        (metrics_in_an_outage(&Watched::start()), project().join("deploy/watch-rules.yaml"));
    let mut promtool =
        Command::new("promtool").args(["check", "metrics"]).stdin(Stdio::piped()).spawn().unwrap();
    promtool.stdin.take().unwrap().write_all(metrics.as_bytes()).unwrap();
    assert!(promtool.wait().unwrap().success());
    assert!(
        Command::new("promtool").args(["check", "rules"]).arg(&rules).status().unwrap().success()
    );
    let rules = std::fs::read_to_string(rules).unwrap();
    let words = rules.split(|c: char| !c.is_alphanumeric() && c != '_');
    assert!(
        words
            .filter(|word| word.starts_with("gatepost_"))
            .all(|name| metrics.contains(&format!("\n{name}{{")))
    );
}

#[test]
fn one_more_refused_crawler_is_news_and_an_ignored_rule_closes_its_problem() {
    let status_for_claude = Arc::new(AtomicU16::new(200));
    let theirs = Arc::clone(&status_for_claude);
    let site = healthy().handle("/robots.txt", move |seen| {
        Reply::text(ROBOTS).status(match seen.header("user-agent") {
            agent if agent.contains("GPTBot") => 403,
            agent if agent.contains("ClaudeBot") => theirs.load(SeqCst),
            _ => 200,
        })
    });
    let watched = Watched { site: site.start(), ..Watched::start() };
    assert!(watched.once(&[]).stderr.contains("already so: for GPTBot"));
    status_for_claude.store(503, SeqCst);
    assert_eq!(
        watched.alerts(&[]),
        ["problem: for GPTBot, robots.txt answers 403; for ClaudeBot, robots.txt answers 503"]
    );
    assert_eq!(watched.once(&["--ignore=crawler-refused"]).succeeded().stdout, "");
}

#[test]
fn an_expected_llms_txt_that_fails_is_a_problem_for_as_long_as_it_is_expected() {
    let watched = Watched::start();
    std::fs::write(watched.work.path().join("llms.txt"), listing(&["/a.md"])).unwrap();
    let alerts = watched.answer("/llms.txt", Reply::empty(503)).alerts(&["--expect=llms.txt"]);
    assert_eq!(alerts, ["problem: llms.txt is not served as llms.txt"]);
    assert_eq!(watched.once(&[]).succeeded().stdout, "");
}

#[test]
fn a_dead_link_that_is_no_longer_watched_is_forgotten_without_a_recovery() {
    let other = Site::named("other.test").start();
    let network = [&*format!("--connect-to={}", other.connect_to()), "--allow-net=127.0.0.1"];
    for flag in ["--ignore=link-broken", "--no-external"] {
        let watched = Watched::start();
        watched.once(&network).succeeded();
        watched.answer("/llms.txt", Reply::text(listing(&["/a.md", "http://other.test/dead"])));
        assert!(watched.alerts(&network)[0].starts_with("problem: a link broke"));
        assert_eq!(watched.once(&[network[0], network[1], flag]).succeeded().stdout, "", "{flag}");
    }
}

#[test]
fn a_new_crawl_delay_and_a_lost_sitemap_are_changes_of_policy() {
    let watched = Watched::start();
    let serve = |more: &str| {
        watched
            .answer("/robots.txt", Reply::text(format!("User-agent: *\nDisallow: /a\n{more}")))
            .alerts(&[])
    };
    serve("Sitemap: http://site.test/s.xml");
    assert_eq!(
        serve("Crawl-delay: 86400"),
        [
            "change: the policy changed: any crawler not named: Crawl-delay none to 86400 s; Sitemap removed: http://site.test/s.xml"
        ]
    );
}

#[test]
fn an_alert_that_the_webhook_refuses_is_set_aside_and_the_next_is_sent() {
    let watched = Watched::start();
    let hook = Site::named("hook.test")
        .otherwise(|seen| {
            match str::from_utf8(&seen.body).unwrap().contains("allowed to blocked") {
                true => Reply::text("invalid_payload\n at /SECRET \x1b[2J").status(400),
                false => Reply::empty(204),
            }
        })
        .start();
    let flags =
        ["--webhook=http://hook.test/SECRET", &format!("--connect-to={}", hook.connect_to())];
    watched.once(&flags).succeeded();
    let refused =
        watched.answer("/robots.txt", Reply::text(format!("{CDN_BLOCK}{ROBOTS}"))).once(&flags);
    assert!(refused.stderr.contains("it answers 400: invalid_payload at /…"), "{}", refused.stderr);
    assert!(refused.code == 2 && !refused.stderr.contains('\x1b'));
    watched.mend().once(&flags).succeeded();
    assert_eq!(hook.seen().len(), 2);
    let files = watched.work.path().join("state").read_dir().unwrap();
    let state =
        String::from_iter(files.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()));
    assert!(state.contains("invalid_payload") && state.contains("allowed to blocked"));
}

#[test]
fn each_chat_service_gets_its_own_keys_and_no_mention() {
    for (service, keys, text_at, shown) in [
        ("discord", "allowed_mentions content flags", "/content", r"/\<users/all\>\[a\]"),
        ("google-chat", "text", "/text", "/‹users/all›[a]"),
        (
            "teams",
            "attachments type",
            "/attachments/0/content/body/0/inlines/0/text",
            "/<users/all>[a]",
        ),
    ] {
        let (watched, hook) =
            (Watched::start(), Site::named("hook.test").at("/", Reply::empty(202)).start());
        let flags = [
            "--webhook=http://hook.test/",
            "--webhook-format",
            service,
            "--connect-to",
            &hook.connect_to(),
        ];
        watched.once(&flags).succeeded();
        watched
            .answer("/robots.txt", Reply::text(format!("{ROBOTS}Sitemap: /<users/all>[a]")))
            .once(&flags)
            .succeeded();
        let posted: Value = serde_json::from_slice(&hook.seen()[0].body).unwrap();
        let mut found = Vec::from_iter(posted.as_object().unwrap().keys().map(String::as_str));
        found.sort_unstable();
        assert_eq!(found.join(" "), keys);
        assert!(posted.pointer(text_at).unwrap().as_str().unwrap().ends_with(shown), "{posted}");
    }
}
