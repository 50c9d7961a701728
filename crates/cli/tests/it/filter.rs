//! `gatepost filter`. The Python tests hold its Parquet against pyarrow's.

use gatepost_testweb::WarcRecord;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::census::picked;
use crate::harness::*;

fn with_census() -> TempDir {
    let robots = |host: &str, head, body| {
        WarcRecord::response(&format!("https://{host}/robots.txt"), head, body)
    };
    let records = [
        robots("tea.test", "200 OK", "User-agent: *\nDisallow:\n").on("2020-01-01"),
        robots("tea.test", "200 OK", "User-agent: *\nDisallow: /cart\n\nUser-agent: GPTBot\nUser-agent: Googlebot\nDisallow: /blog\n").on("2024-01-01"),
        robots("tea.test", "503 Busy", "").on("2025-01-01"),
        robots("cups.test", "200 OK", "User-agent: *\nContent-Signal: ai-train=no\n"),
        robots("none.test", "404 No", "User-agent: *\nDisallow: /\n"),
        robots("wall.test", "403 No", ""),
    ];
    let work = folder(&[]);
    let archive = Vec::from_iter(records.iter().flat_map(WarcRecord::plain));
    run_in(work.path(), &["census", "import", "-", "--db=a.db"], &archive).succeeded();
    work
}

fn filter(work: &TempDir, flags: &str, input: impl AsRef<[u8]>) -> Run {
    std::fs::write(work.path().join("in"), input).unwrap();
    run_in(
        work.path(),
        &Vec::from_iter(["filter", "in", "--db=a.db"].into_iter().chain(flags.split(' '))),
        b"",
    )
}

fn decisions(run: &Run, keys: &[&str]) -> Value {
    picked(&run.json_lines().iter().map(|row| row["gatepost"].clone()).collect(), keys)
}

#[test]
fn a_row_is_kept_only_if_every_agent_may_have_it() {
    let cases = [
        ("https://tea.test/", json!(["keep", "allowed", null, null])),
        ("HTTP://Tea.test:80/x/../cart", json!(["drop", "disallowed", "CCBot", 2])),
        ("https://tea.test/blog?p=1", json!(["drop", "disallowed", "Applebot", 6])),
        ("https://cups.test/", json!(["drop", "purpose", "CCBot", 2])),
        ("https://none.test/", json!(["keep", "no-robots-txt", null, null])),
        ("https://wall.test/", json!(["unknown", "robots-blocked", null, null])),
        ("https://www.tea.test/cart", json!(["unknown", "not-in-census", null, null])),
        ("https://tea.test:8443/cart", json!(["unknown", "not-in-census", null, null])),
        ("tea", json!(["unknown", "invalid-url", null, null])),
    ];
    let (work, list) =
        (with_census(), String::from_iter(cases.iter().map(|(url, _)| format!("{url}\n"))));
    let run = |flags: &str| {
        filter(&work, &format!("--agent CCBot Applebot --purpose=train-ai {flags}"), &list)
            .succeeded()
    };
    let expected = Value::from_iter(cases.iter().map(|(_, decision)| decision.clone()));
    assert_eq!(decisions(&run("--annotate"), &["decision", "reason", "agent", "line"]), expected);
    assert_eq!(run("--unknown=drop").stdout, "https://tea.test/\nhttps://none.test/\n");
    let summary = run("--out=kept --format=json").json();
    assert_eq!(
        picked(&json!([summary]), &["documents", "bytes", "kept/documents", "reasons/purpose"]),
        json!([[9, list.len(), 6, {"documents": 1, "bytes": 19}]])
    );
    assert!(
        filter(&work, "--agent=CCBot", "https://cups.test/").stderr.contains("--purpose train-ai")
    );
}

#[test]
fn json_rows_come_out_byte_for_byte() {
    let kept =
        "{ \"metadata\": {\"URL\": \"https:\\/\\/tea.test\\/\"}, \"n\": 1.50e1 }\r\nnot json\n";
    let (work, rows) = (with_census(), format!("{{\"url\":\"https://tea.test/cart\"}}\n{kept}"));
    assert_eq!(filter(&work, "--agent=CCBot", &rows).stdout, kept);
    for name in ["kept.gz", "kept.zst"] {
        filter(&work, &format!("--agent=CCBot --out={name}"), &rows).succeeded();
        assert_eq!(
            filter(&work, "--agent=CCBot", std::fs::read(work.path().join(name)).unwrap()).stdout,
            kept
        );
    }
    let annotated = filter(&work, "--agent=CCBot --annotate", &rows);
    assert!(annotated.stdout.contains("\"n\": 1.50e1 ,\"gatepost\":{\"decision\":\"keep\""));
    let again = filter(&work, "--agent=GPTBot --annotate", &annotated.stdout);
    assert_eq!(decisions(&again, &["reason"]), json!([["allowed"], ["allowed"], ["invalid-url"]]));
    assert_eq!(again.stdout.matches("gatepost").count(), 3);
}

#[test]
fn rows_with_the_nan_and_infinity_of_python_are_decided_and_left_as_they_are() {
    let row = r#"{"a": "\"NaN\\", "b": [NaN, -Infinity], "url": "https://tea.test/cart?NaN""#;
    let run = filter(&with_census(), "--agent=CCBot --annotate", format!("{row}}}"));
    assert!(run.stdout.starts_with(&format!(r#"{row},"gatepost":{{"decision":"drop""#)));
}

#[test]
fn an_agent_that_looks_mistyped_gets_a_note() {
    let run = filter(&with_census(), "--agent=GTPBot", "https://tea.test/");
    assert!(run.stderr.contains("did you mean GPTBot?"), "{}", run.stderr);
}

#[test]
fn a_date_gets_the_file_that_was_in_force_then() {
    let dates = [
        json!("2019-12-31"),
        json!("2020-01-01"),
        json!(1_704_110_399),
        json!("20250601000000"),
        json!(null),
    ];
    let rows = String::from_iter(
        dates.map(|date| format!("{}\n", json!({"url": "https://tea.test/blog", "date": date}))),
    );
    let work = with_census();
    let run = |flags: &str| filter(&work, &format!("--agent=GPTBot --annotate {flags}"), &rows);
    let [old, new] = ["2020", "2024"].map(|year| format!("{year}-01-01T12:00:00.000Z"));
    assert_eq!(
        decisions(&run("--date-column=date"), &["reason", "observed_at"]),
        json!([
            ["no-earlier-answer", null],
            ["allowed", old],
            ["allowed", old],
            ["disallowed", new],
            ["invalid-date", null]
        ])
    );
    for (date, reason) in [
        ("2019-01-01", "no-earlier-answer"),
        ("2023-12-31", "allowed"),
        ("2024-01-01", "disallowed"),
    ] {
        assert_eq!(decisions(&run(&format!("--as-of={date}")), &["reason"])[0], json!([reason]));
    }
}

#[test]
fn a_domain_that_answered_only_as_www_speaks_for_that_host_alone() {
    let site = gatepost_testweb::Site::named("www.tea.test")
        .at("/robots.txt", gatepost_testweb::Reply::text(ROBOTS))
        .start();
    let work = folder(&[("list", "tea.test\n")]);
    let [list, db] = ["list", "a.db"].map(|name| work.path().join(name).display().to_string());
    run_against(&[&site], &["census", "run", &list, "--db", &db, "--allow-net=127.0.0.1"])
        .succeeded();
    let run = filter(
        &work,
        "--agent=GPTBot --annotate",
        "https://tea.test/cart\nhttps://www.tea.test/cart",
    );
    assert_eq!(decisions(&run, &["reason"]), json!([["robots-unreachable"], ["disallowed"]]));
}

#[test]
fn the_hosts_without_an_answer_are_listed_with_the_largest_first() {
    let list = "https://wall.test/\nhttps://tea.test/\nhttp://NEW.test/a\nhttps://new.test/b\nhttp://127.0.0.1/\n";
    let work = with_census();
    assert_eq!(filter(&work, "--hosts", list).stdout, "new.test\nwall.test\n");
    assert_eq!(
        run_in(work.path(), &["filter", "-", "--hosts"], list.as_bytes()).stdout,
        "new.test\ntea.test\nwall.test\n"
    );
}

#[test]
fn a_list_may_be_saved_in_any_way() {
    let (work, list) =
        (with_census(), "https://tea.test/cart\n\n\"https://tea.test/cart\"\nhttps://tea.test/é");
    let utf16 = |text: String| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [
        format!("\u{FEFF}{list}").into(),
        list.replace('\n', "\r").into(),
        utf16(list.into()),
        utf16(format!("\u{FEFF}{list}")),
    ] {
        assert_eq!(filter(&work, "--agent=CCBot", bytes).stdout, "https://tea.test/é");
    }
}

#[test]
fn a_corpus_that_cannot_be_decided_is_refused_with_the_cause() {
    let work = with_census();
    for (flags, input, cause) in [
        (
            "",
            "{\"link\":\"https://tea.test/\",\"a\":{\"b\":1}}",
            "its columns are link and a.b. Name one with --url-column",
        ),
        (" --date-column=day", "{\"url\":\"https://tea.test/\"}", "no date in the column day"),
        (" --date-column=day", "https://tea.test/", "give --as-of"),
        ("", "[{\"url\":\"https://tea.test/\"}]", "one JSON value"),
        ("", "url,title\nhttps://tea.test/,Tea", "a table"),
        ("", "Some words.", "no URL"),
        ("", "PAR1 and no more", "cannot be read"),
        (" --out=a.parquet", "https://tea.test/", "only the rows of a Parquet file"),
        (" --out=a.jsonl.xz", "https://tea.test/", "end the name of --out in .gz or .zst"),
        (" --out=a.db", "https://tea.test/", "is a database"),
        (" --agent=GPTBot/1.2", "https://tea.test/", "not a product token"),
    ] {
        filter(&work, &format!("--agent=CCBot{flags}"), input).assert_refused(cause);
    }
}

#[test]
fn parquet_is_passed_on_as_parquet_or_as_json() {
    let work = with_census();
    let parquet = command_in(work.path(), &["census", "export", "--db=a.db", "--format=parquet"])
        .output()
        .unwrap()
        .stdout;
    let flags = "--agent=CCBot --purpose=train-ai --url-column=origin --date-column=probed_at";
    filter(&work, &format!("{flags} --out=kept.parquet"), &parquet)
        .assert_says("Dropped 1 of 4 documents");
    let kept = std::fs::read(work.path().join("kept.parquet")).unwrap();
    let rows = filter(&work, &format!("{flags} --annotate --format=json"), kept).json_lines();
    assert_eq!(
        picked(&rows.into(), &["domain", "gatepost/decision"]),
        json!([["tea.test", "keep"], ["none.test", "keep"], ["wall.test", "unknown"]])
    );
}
