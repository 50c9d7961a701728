//! `gatepost logs`

mod formats;
mod identity;
mod servers;

use std::io::Write;

use gatepost_testweb::{Reply, Site};
use serde_json::{Value, json};

use crate::harness::*;

const BROWSER: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

/// On a day of May 2026, at noon.
fn line(client: &str, day: u8, path: &str, status: u16, referer: &str, agent: &str) -> String {
    format!(
        "{client} - - [{day:02}/May/2026:12:00:00 +0000] \"GET {path} HTTP/1.1\" {status} 100 \"{referer}\" \"{agent}\"\n"
    )
}

fn by(agent: &str, day: u8, path: &str, status: u16) -> String {
    line("192.0.2.1", day, path, status, "-", agent)
}

fn logs(log: &str, flags: &[&str]) -> Run {
    let site = folder(&[(
        "robots.txt",
        "User-agent: *\nDisallow: /cart\n\nUser-agent: Googlebot\nDisallow: /*?q=\n",
    )]);
    run_in(site.path(), &[&["logs", "-"], flags].concat(), log.as_bytes())
}

fn report(log: &str, flags: &[&str]) -> Value {
    logs(log, &[flags, &["--format=json"]].concat()).succeeded().json()
}

/// The rows of a list, each as its values for `keys`.
fn rows(list: &Value, keys: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |row: &Value| Vec::from_iter(keys.split(' ').map(|key| text(&row[key]))).join(" ");
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn rotated_files_in_any_order_and_packing_give_one_report() {
    let site = folder(&[(
        "access.log",
        &(by("GPTBot/1.4", 9, "/a.md", 200)
            + "\nnot a line\n"
            + &by("GPTBot/1.4", 9, "/llms.txt", 200)),
    )]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(
        (by("GPTBot/1.4", 7, "/robots.txt", 503) + &by("GPTBot/1.4", 7, "/llms.txt?a", 403))
            .as_bytes(),
    )
    .unwrap();
    std::fs::write(site.path().join("access.log.2"), gzip.finish().unwrap()).unwrap();
    let packed = zstd::encode_all(
        (by("GPTBot/1.4", 8, "/robots.txt", 200) + &by("curl/8", 8, "/docs/llms.txt", 404))
            .as_bytes(),
        1,
    );
    std::fs::write(site.path().join("access.log.1.zst"), packed.unwrap()).unwrap();
    let read = |more: &[&str]| {
        run_in(
            site.path(),
            &[
                &[
                    "logs",
                    "--format=json",
                    "access.log",
                    "./access.log",
                    "access.log.2",
                    "access.log.1.zst",
                ],
                more,
            ]
            .concat(),
            b"",
        )
    };

    let report = read(&[]).succeeded().json();
    assert_eq!((&report["lines"], &report["unparsed"]), (&json!(7), &json!(1)));
    assert_eq!(rows(&report["unparsed_samples"], "file line text"), ["access.log 3 not a line"]);
    assert_eq!(
        rows(
            &report["crawlers"],
            "token operator purpose requests bytes robots_fetches llms_fetches twin_fetches robots_statuses first_seen last_seen"
        ),
        [
            r#"GPTBot OpenAI training 5 500 2 2 1 {"200":1,"503":1} 2026-05-07T12:00:00Z 2026-05-09T12:00:00Z"#
        ]
    );
    assert_eq!(
        rows(&report["crawlers"][0]["days"], "day requests"),
        ["2026-05-07 2", "2026-05-08 1", "2026-05-09 2"]
    );
    assert_eq!(
        rows(&report["crawlers"][0]["top_paths"], "path requests"),
        ["/llms.txt 2", "/robots.txt 2", "/a.md 1"]
    );
    assert_eq!(
        rows(&report["llms_readers"], "tool first_seen status"),
        ["GPTBot 2026-05-07T12:00:00Z 403", "curl 2026-05-08T12:00:00Z 404"]
    );
    assert_eq!(rows(&report["second_look"], "kind"), ["file-refused"; 2]);
    assert_eq!(read(&["--since=2026-05-08", "--until=2026-05-08"]).json()["requests"], 2);

    let with_a_lost_file = read(&["gone.log"]);
    assert_eq!((with_a_lost_file.code, &with_a_lost_file.json()["lines"]), (2, &json!(7)));
    assert!(with_a_lost_file.stderr.contains("gone.log: no such file"));
}

#[test]
fn violations_name_their_line_and_spare_the_day_of_caching() {
    let log = [
        by("GPTBot", 1, "/cart/1", 200),
        by("GPTBot", 2, "/cart/2", 200),
        by("GPTBot", 3, "/cart/3", 403),
        by("GPTBot", 3, "/robots.txt", 200),
        by("Applebot/0.1", 3, "/cart?q=1", 200),
        by("Applebot/0.1", 3, "/cart", 200),
        by("Perplexity-User/1.0", 3, "/cart", 200),
        by(BROWSER, 3, "/cart", 200),
    ]
    .concat();
    let whole = report(&log, &["--robots=robots.txt"]);
    assert_eq!(
        rows(&whole["crawlers"], "token violations"),
        ["GPTBot 3", "Applebot 1", "Perplexity-User 1"]
    );
    assert_eq!(
        rows(&whole["crawlers"][1]["violated_rules"], "line rule example"),
        ["5 Disallow: /*?q= /cart?q=1"]
    );
    let text = logs(&log, &["--robots=robots.txt"]);
    text.assert_says("The whole log is judged by today's file");
    text.assert_says("Perplexity-User: its operator says that it does not follow robots.txt");
    let later = report(&log, &["--robots=robots.txt", "--policy-since=2026-05-01T13:00Z"]);
    assert_eq!(
        rows(&later["crawlers"][0]["violated_rules"], "line requests example"),
        ["2 1 /cart/3"]
    );
}

#[test]
fn a_live_policy_judges_its_own_host_and_an_unreachable_one_judges_nothing() {
    let hosts = ["www.site.test:443", "site.test:80", "other.test:443"];
    let file = folder(&[(
        "log",
        &hosts.map(|host| format!("{host} {}", by("CCBot", 1, "/cart", 200))).concat(),
    )]);
    let log = file.path().join("log");
    let read = |site: &Site, more: &[&str]| {
        run_against(
            &[site],
            &[&["logs", log.to_str().unwrap(), "--format=json", "--robots", &site.url("/")], more]
                .concat(),
        )
    };
    let site = healthy().start();
    let report = read(&site, &["--by-host"]).succeeded().json();
    assert_eq!(rows(&report["crawlers"], "requests violations"), ["3 2"]);
    assert_eq!(
        rows(&report["hosts"], "host requests"),
        ["other.test 1", "site.test 1", "www.site.test 1"]
    );
    assert_eq!(
        rows(&read(&site, &["--host=OTHER.test"]).json()["crawlers"], "requests violations"),
        ["1 0"]
    );
    assert!(
        read(&healthy().at("/robots.txt", Reply::empty(503)).start(), &[])
            .stderr
            .contains("is unreachable")
    );
}

#[test]
fn a_control_token_and_a_crawler_that_skips_robots_txt_get_a_second_look() {
    let log = [
        by("Google-Extended", 1, "/", 200),
        by("Bytespider", 1, "/", 200),
        by("CCBot", 1, "/robots.txt", 404),
    ]
    .concat();
    assert_eq!(
        rows(&report(&log, &[])["second_look"], "kind token"),
        ["control-token Google-Extended", "no-robots-fetch Bytespider"]
    );
}

#[test]
fn each_visit_from_an_engine_counts_once_and_no_crawler_is_a_visit() {
    let visit = |path, referer, agent| line("192.0.2.1", 1, path, 200, referer, agent);
    let log = [
        visit("/p?utm_source=perplexity", "-", BROWSER),
        visit("/p", "https://notperplexity.ai/", BROWSER),
        visit("/a?utm_source=chatgpt.com", "https://chatgpt.com/", BROWSER),
        visit("/a", "https://chatgpt.com/c/1", BROWSER),
        visit("/a?utm_source=chatgpt.com", "-", "ChatGPT-User/1.0"),
        visit("/a?utm_source=chatgpt.com", "-", "Slackbot-LinkExpanding 1.0"),
    ];
    assert_eq!(
        rows(&report(&log.concat(), &[])["referrals"], "engine visits landing_pages"),
        [r#"ChatGPT 2 [{"path":"/a","visits":2}]"#, r#"Perplexity 1 [{"path":"/p","visits":1}]"#]
    );
}

#[test]
fn a_log_without_user_agents_names_the_setting_and_counts_no_crawlers() {
    let common = r#"192.0.2.1 - - [01/May/2026:12:00:00 +0000] "GET / HTTP/1.1" 200 1"#;
    for (log, setting) in [
        (common, "`combined`"),
        (
            &format!(r#"{common} "-" "-" 1 "r@file" "http://10.0.0.1" 2ms"#),
            "accessLog.fields.headers",
        ),
        (
            r#"192.0.2.1:5 [01/May/2026:12:00:00.1] a b/c 0/0/0/0/0 200 1 - - ---- 1/1/0/0/0 0/0 {a.test} "GET / HTTP/1.1""#,
            "capture request header User-Agent",
        ),
        (
            r#"{"EdgeStartTimestamp":1777636800,"ClientIP":"192.0.2.1","EdgeResponseStatus":200}"#,
            "ClientRequestUserAgent",
        ),
        (
            "#Fields: date time c-ip cs-uri-stem sc-status\n2026-05-01 12:00:00 192.0.2.1 / 200",
            "cs(User-Agent)",
        ),
    ] {
        let run = logs(log, &[]);
        run.assert_says("this log cannot show crawlers");
        assert!(
            run.code == 2 && run.stderr.contains(setting) && !run.stdout.contains("by crawlers"),
            "{}",
            run.stderr
        );
    }
    logs("2026/05/01 12:00:00 [error] 7#7: open() failed\n", &[])
        .assert_refused("name an access log");
    logs("BZh91AY&SY", &[]).assert_refused("bzip2");
    assert_eq!(report("", &[])["lines"], 0);
}

#[test]
fn log_text_stays_text() {
    let log = [
        by("GPTBot", 1, r"/<script>alert(1)</script>\x1B[2J\x0A", 200),
        by(r"=cmd|\x22x\x22/1 \x1B]0;", 1, "/llms.txt", 200),
        "\u{1b}[31m<img src=x>\n".to_owned(),
    ]
    .concat();
    let [text, html, tools, paths] = [
        &["--format=text"][..],
        &["--format=html"],
        &["--format=csv", "--table=llms-readers"],
        &["--format=csv", "--table=paths"],
    ]
    .map(|flags| logs(&log, flags).succeeded().stdout);
    assert!(
        [&text, &html, &tools, &paths]
            .iter()
            .all(|output| !output.contains('\u{1b}') && output.contains(r"\u{1b}"))
    );
    assert!(
        html.contains("&lt;script&gt;")
            && html.contains("&lt;img")
            && !html.contains("<script")
            && !html.contains("<img")
    );
    assert!(tools.lines().nth(1).unwrap().starts_with(r#""'=cmd|""x""",,1,"#), "{tools}");
    assert_eq!(paths.lines().next(), Some("token,path,requests"));
    assert!(logs(&log, &["--format=csv"]).stdout.contains(
        "\nGPTBot,OpenAI,training,yes,1,100,2026-05-01T12:00:00Z,2026-05-01T12:00:00Z,200=1,0,,"
    ));
}

#[test]
fn caddys_second_line_and_a_pdfs_ranges_do_not_count_again() {
    let caddy = |logger: &str| {
        let request = json!({"uri": "/robots.txt", "headers": {"User-Agent": ["GPTBot"]}});
        format!(
            "{}\n",
            json!({"ts": 1_777_883_415, "logger": logger, "request": request, "status": 502})
        )
    };
    let reader = [200, 206, 206]
        .map(|status| line("192.0.2.9", 4, "/a.pdf", status, "https://claude.ai/", BROWSER));
    let report = report(
        &(caddy("http.log.error.log0") + &caddy("http.log.access.log0") + &reader.concat()),
        &[],
    );
    assert_eq!(
        [
            &report["crawlers"][0]["requests"],
            &report["referrals"][0]["visits"],
            &report["unparsed"]
        ],
        [1, 1, 0]
    );
}

#[test]
fn a_zero_that_the_log_forces_has_a_warning() {
    let pathless = r#"{"ClientIP":"192.0.2.4","ClientRequestUserAgent":"GPTBot","EdgeResponseStatus":200,"EdgeStartTimestamp":1777883415}"#;
    let one = by("GPTBot", 4, "/", 200);
    let not_robots = format!("--robots={}", project().join("examples/site/index.html").display());
    for (log, flags, cause) in [
        (pathless, &[][..], "ClientRequestURI"),
        (&(by("-", 4, "/", 200).repeat(3) + &one), &[], "no user agent was logged for 3"),
        (&one, &["--since=2026-06-01"], "left out all 1 request"),
        (&one, &[&not_robots], "robots.txt is absent"),
    ] {
        assert!(report(log, flags)["warnings"].to_string().contains(cause), "{cause}");
    }
    logs(&one, &["--format=csv", "--table=violations"]).assert_refused("--robots");
}

#[test]
fn neither_a_trusted_proxy_nor_an_upstream_is_taken_for_the_crawler() {
    let ranges = folder(&[("gptbot.txt", "192.0.2.0/24")]);
    let relayed = line("198.51.100.1", 4, "/", 200, "-", "GPTBot");
    let log = relayed.replace('\n', " ua=\"203.0.113.5:80\" xff=\"192.0.2.10\"\n") + &relayed;
    let report = report(
        &log,
        &["--ranges", ranges.path().to_str().unwrap(), "--trusted-proxy=198.51.100.0/24"],
    );
    assert_eq!(rows(&report["crawlers"], "verified spoofed not_checked"), ["1 0 1"]);
    assert!(report["warnings"].to_string().contains("trusted proxy"));
}
