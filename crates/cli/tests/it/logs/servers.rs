//! The same traffic, as real servers log it.

use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::*;
use crate::server::*;

const GPTBOT: &str =
    "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; GPTBot/1.4; +https://a.test/";
const TRAFFIC: [(&str, &str, &str); 10] = [
    ("/robots.txt", GPTBOT, ""),
    ("/llms.txt", GPTBOT, ""),
    ("/cart/a.html?x=%22", GPTBOT, ""),
    ("/a.md", r#"a" "b\ {é|#41} ClaudeBot/1.0"#, ""),
    ("/gone/llms.txt", "Claude-User/1.0", ""),
    ("/cart/a.html", "Claude-User/1.0", ""),
    ("/llms.txt", "curl/8.0", ""),
    ("/cart/a.html?utm_source=chatgpt.com", BROWSER, "https://chatgpt.com/"),
    ("/a.md", BROWSER, "https://www.perplexity.ai/search"),
    ("/a.md", BROWSER, "https://site.test/"),
];

fn site() -> TempDir {
    let site = folder(&[
        ("www/robots.txt", ROBOTS),
        ("www/llms.txt", &listing(&["/a.md"])),
        ("www/a.md", "# A"),
        ("www/cart/a.html", "<p>A"),
    ]);
    // Apache gives up root before it reads.
    assert!(Command::new("chmod").arg("a+rx").arg(site.path()).status().unwrap().success());
    site
}

fn send_the_traffic(server: &Server) {
    for (path, agent, referer) in TRAFFIC {
        let headers = [format!("User-Agent: {agent}"), format!("Referer: {referer}")];
        server.get(
            path,
            &headers.each_ref().map(String::as_str)[..1 + usize::from(!referer.is_empty())],
        );
    }
}

fn assert_the_counts(site: &Path, log: &str, format: &str, flags: &[&str]) {
    let read = || {
        run_in(
            site,
            &[&["logs", log, "--robots=www/robots.txt", "--format=json"], flags].concat(),
            b"",
        )
    };
    // A server may write a line after it has answered.
    let has_all = || {
        std::thread::sleep(std::time::Duration::from_millis(50));
        read().stdout.contains(&format!("\"requests\": {},", TRAFFIC.len()))
    };
    assert!((0..100).any(|_| has_all()), "{}", std::fs::read_to_string(site.join(log)).unwrap());
    let report = read().succeeded().json();
    assert_eq!(rows(&report["sources"], "format"), [format]);
    assert_eq!(
        rows(
            &report["crawlers"],
            "token requests robots_fetches llms_fetches twin_fetches violations statuses"
        ),
        [
            r#"GPTBot 3 1 1 0 1 {"200":3}"#,
            r#"Claude-User 2 0 1 0 1 {"200":1,"404":1}"#,
            r#"ClaudeBot 1 0 0 1 0 {"200":1}"#
        ]
    );
    assert_eq!(rows(&report["referrals"], "engine visits"), ["ChatGPT 1", "Perplexity 1"]);
    assert_eq!(rows(&report["llms_readers"], "tool").len(), 3);
}

fn assert_logs(
    logs: &[(&str, &str)],
    config: impl FnOnce(SocketAddr) -> String,
    start: impl FnOnce(&Path, SocketAddr) -> Command,
) {
    let (site, address) = (site(), free_address());
    std::fs::write(site.path().join("site.conf"), config(address)).unwrap();
    let server = Server::other(start(site.path(), address).current_dir(site.path()), address);
    send_the_traffic(&server);
    logs.iter().for_each(|(log, format)| assert_the_counts(site.path(), log, format, &[]));
}

#[test]
fn our_own_log() {
    let site = site();
    let server = Server::gatepost(site.path(), &["www"]);
    send_the_traffic(&server);
    assert_the_counts(site.path(), ".log", "combined", &[]);
}

#[test]
#[ignore = "needs nginx"]
fn nginxs_log() {
    let keys =
        ["time_iso8601", "remote_addr", "request", "status", "http_referer", "http_user_agent"]
            .map(|key| format!(r#""{key}":"${key}""#));
    assert_logs(
        &[("log", "combined"), ("json", "json")],
        |address| {
            format!(
                "log_format json escape=json '{{{}}}'; server {{ listen {address}; root www; access_log log; access_log json json; }}",
                keys.join(",")
            )
        },
        |folder, _| nginx(folder, "include site.conf;"),
    );
}

#[test]
#[ignore = "needs Apache"]
fn apaches_log() {
    let combined = r#"%h %l %u %t \"%r\" %>s %O \"%{Referer}i\" \"%{User-Agent}i\""#;
    let config = format!(
        "DocumentRoot www\nCustomLog log \"{combined}\"\nCustomLog vhosts \"%v:%p {combined}\""
    );
    assert_logs(&[("log", "combined"), ("vhosts", "combined")], |_| config, apache);
}

#[test]
#[ignore = "needs Caddy"]
fn caddys_log() {
    let config = |address: SocketAddr| {
        format!(
            "http://{address} {{\nbind {}\nroot * www\nfile_server\nlog {{\noutput file log\n}}\n}}",
            address.ip()
        )
    };
    assert_logs(&[("log", "caddy")], config, |folder, _| caddy(folder));
}

#[test]
#[ignore = "needs HAProxy"]
fn haproxys_log() {
    let (site, address) = (site(), free_address());
    let origin = Server::gatepost(site.path(), &["www"]);
    let captures = ["Referer", "User-Agent", "Host"]
        .map(|name| format!("capture request header {name} len 256\n"))
        .concat();
    let config = format!(
        "listen web\nbind {address}\nmode http\noption httplog\noption dontlognull\nlog stdout local0\ntimeout connect 9s\ntimeout client 9s\ntimeout server 9s\n{captures}server a {}\n",
        origin.address
    );
    std::fs::write(site.path().join("site.conf"), config).unwrap();
    let log = std::fs::File::create(site.path().join("log")).unwrap();
    let server = Server::other(
        command("haproxy -db -f", site.path().join("site.conf")).stdout(log),
        address,
    );
    send_the_traffic(&server);
    assert_the_counts(site.path(), "log", "haproxy", &[]);
    assert_the_counts(site.path(), "log", "haproxy", &["--captures=Referer,User-Agent,Host"]);
}

#[test]
fn the_formats_of_servers_that_do_not_run_here() {
    type Write = fn(&str, &str, u16, &str, &str) -> String;
    fn or_dash(text: &str) -> &str {
        if text.is_empty() { "-" } else { text }
    }
    fn escaped(text: &str) -> String {
        or_dash(text).replace('\\', r"\\").replace('"', r#"\""#)
    }
    let formats: [(&str, &str, Write); 6] = [
        ("combined", "", |target, _, status, referer, agent| {
            line(
                "192.0.2.1",
                1,
                &format!("http://site.test{target}"),
                status,
                or_dash(referer),
                &escaped(agent),
            )
        }),
        ("traefik", "", |target, _, status, referer, agent| {
            line("192.0.2.1", 1, target, status, or_dash(referer), &escaped(agent))
                .replace('\n', " 1 \"r\" \"-\" 0ms\n")
        }),
        ("cloudflare", "", |target, _, status, referer, agent| {
            format!(
                "{}\n",
                json!({ "EdgeStartTimestamp": 1_777_636_800_000_000_000_u64, "ClientRequestURI": target, "EdgeResponseStatus": status, "ClientRequestReferer": referer, "ClientRequestUserAgent": agent })
            )
        }),
        ("traefik-json", "", |target, _, status, referer, agent| {
            format!(
                "{}\n",
                json!({ "StartUTC": "2026-05-01T12:00:00.5Z", "RequestPath": target, "DownstreamStatus": status, "request_Referer": referer, "request_User-Agent": agent })
            )
        }),
        (
            "cloudfront",
            "#Version: 1.0\n#Fields: date time cs-uri-stem cs-uri-query sc-status cs(Referer) cs(User-Agent)\n",
            |target, query, status, referer, agent| {
                let path = target.split('?').next().unwrap();
                format!(
                    "2026-05-01\t12:00:00\t{path}\t{}\t{status}\t{}\t{}\n",
                    or_dash(query),
                    or_dash(referer),
                    agent.replace(' ', "%20")
                )
            },
        ),
        (
            "iis",
            "#Fields: date time cs-uri-stem cs-uri-query cs(User-Agent) cs(Referer) sc-status\r\n",
            |target, query, status, referer, agent| {
                let path = target.split('?').next().unwrap();
                format!(
                    "2026-05-01 12:00:00 {path} {} {} {} {status}\r\n",
                    or_dash(query),
                    agent.replace(' ', "+"),
                    or_dash(referer)
                )
            },
        ),
    ];
    let site = site();
    let status = |target: &str| if target.starts_with("/gone") { 404 } else { 200 };
    for (format, header, write) in formats {
        let lines = TRAFFIC.map(|(target, agent, referer)| {
            write(
                target,
                target.split_once('?').unwrap_or_default().1,
                status(target),
                referer,
                agent,
            )
        });
        std::fs::write(site.path().join("log"), header.to_owned() + &lines.concat()).unwrap();
        assert_the_counts(site.path(), "log", format, &[]);
    }
    // It logs no referrer, so only a tag shows a visit.
    let alb = TRAFFIC.map(|(target, agent, referer)| {
        let tag = if referer.contains("perplexity") { "?utm_source=perplexity" } else { "" };
        format!("https 2026-05-01T12:00:00.1Z app/a/1 192.0.2.1:5 - 0 0 0 {} - 1 1 \"GET https://site.test:443{target}{tag} HTTP/1.1\" \"{}\" - -\n", status(target), escaped(agent))
    });
    std::fs::write(site.path().join("log"), alb.concat()).unwrap();
    assert_the_counts(site.path(), "log", "alb", &[]);
}
