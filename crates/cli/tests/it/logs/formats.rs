//! The logs of hosted services, and what the report says when a field is missing.

use super::*;

#[test]
#[ignore = "reads ../shared"]
fn each_sample_log_has_its_requests() {
    let files = shared("../cases/logs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = Vec::from_iter(files);
    assert_eq!(files.len(), 13);
    for file in files {
        let report = report(&std::fs::read_to_string(&file).unwrap(), &[]);
        let found =
            [rows(&report["crawlers"], "token requests"), rows(&report["referrals"], "visits")];
        let expected = match file.file_stem().unwrap().to_str().unwrap() {
            "own-probes" => [vec![], vec![]],
            "scripts-as-visits" => [vec![], vec!["1"]],
            _ => [vec!["GPTBot 1"], vec![]],
        };
        assert_eq!(found, expected, "{file:?}");
        assert_eq!((&report["unparsed"], &report["has_paths"]), (&json!(0), &json!(true)));
    }
}

#[test]
fn a_log_without_paths_gets_no_clean_bill_until_their_key_is_named() {
    let log = r#"{"time":"2026-05-04T08:30:15Z","remote_addr":"192.0.2.4","status":200,"where":"/cart","user_agent":"GPTBot/1.4"}"#;
    let run = logs(log, &["--robots=robots.txt"]);
    run.assert_says("Not judged: 1 request by crawlers without a path");
    run.assert_says("--json-field url=KEY");
    assert_eq!(run.code, 2);
    for claim in ["There is no request", "never fetched", "Nobody asked"] {
        assert!(!run.stdout.contains(claim), "{}", run.stdout);
    }
    let named = report(log, &["--robots=robots.txt", "--json-field=path=where"]);
    assert_eq!(
        (&named["crawlers"][0]["violations"], &named["policy"]["gaps"]),
        (&json!(1), &json!([]))
    );
}

#[test]
fn a_request_whose_user_agent_or_host_was_not_logged_is_a_gap() {
    let gaps = |log: &str, flags: &[&str]| {
        let flags = [&["--robots=robots.txt"], flags].concat();
        report(log, &flags)["policy"]["gaps"].clone()
    };
    let (known, json) =
        (by("GPTBot/1.4", 9, "/", 200), r#""time":1777883415,"status":200,"uri":"/cart""#);
    for (line, is_gap) in [
        (
            r#"192.0.2.1 - - [03/May/2026:09:15:02 +0000] "GET /cart HTTP/1.1" 200 9"#.to_owned(),
            true,
        ),
        (format!("{{{json}}}"), true),
        (format!(r#"{{{json},"user_agent":""}}"#), false),
        (by("-", 9, "/cart", 200), false),
    ] {
        let expected =
            Vec::from_iter(is_gap.then_some("1 request whose user agent was not logged"));
        assert_eq!(gaps(&format!("{known}\n{line}"), &[]), json!(expected), "{line}");
    }
    assert_eq!(
        gaps(&known, &["--host=site.test"]),
        json!(["1 request left out by --host for lack of a logged host"])
    );
}

#[test]
fn the_error_for_a_described_format_says_what_does_not_fit() {
    let log = r#"{"ts":1777883415,"http":{"target":"/cart","code":200}}"#;
    logs(log, &["--json-field=url=http.targt"]).assert_refused("lacks the key http.targt");
    logs(log, &["--json-field=url=http.target"]).assert_refused("needs a time, a status and a URL");
    logs("a b c", &["--log-format=$msec|$status"])
        .assert_refused("does not match the first: a b c");
}

#[test]
fn a_request_that_vercel_logs_in_steps_counts_once() {
    let step = |id: &str| json!({"requestId": id, "proxy": {"timestamp": 1_777_883_415_000_u64, "path": "/", "userAgent": ["GPTBot/1.4"], "statusCode": 200}});
    let report = report(&format!("{:#}", json!([step("a"), step("b"), step("a")])), &[]);
    assert_eq!(rows(&report["crawlers"], "requests"), ["2"]);
    assert!(report["warnings"].to_string().contains("left out 1 line"));
}

#[test]
fn a_format_that_fits_no_line_is_named() {
    let log = by("GPTBot/1.4", 9, "/", 200);
    logs(&log, &["--log-format=$msec|$status"]).assert_says("no line fits --log-format");
}

#[test]
fn a_path_that_starts_with_two_slashes_has_no_host_in_it() {
    let report = report(&by("GPTBot/1.4", 9, "//a/cart", 200), &["--robots=robots.txt"]);
    assert_eq!(rows(&report["crawlers"], "requests violations"), ["1 0"]);
}
