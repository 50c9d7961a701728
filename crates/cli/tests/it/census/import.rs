//! `census import`

use gatepost_testweb::WarcRecord;

use super::*;

const DIGEST: &str = "WARC-Payload-Digest";

fn robots(host: &str, head: &str) -> WarcRecord {
    WarcRecord::response(&format!("https://{host}/robots.txt"), head, ROBOTS)
}

impl Fixture {
    /// Writes the archives as `0.warc.gz` and so on.
    fn of_archives(archives: &[&[WarcRecord]]) -> Self {
        let fixture = Self::of_sites("", &[]);
        for (nth, records) in archives.iter().enumerate() {
            let bytes = Vec::from_iter(records.iter().flat_map(WarcRecord::gzipped));
            std::fs::write(fixture.file(&format!("{nth}.warc.gz")), bytes).unwrap();
        }
        fixture
    }

    /// Each host with its verdict on robots.txt, sorted by name.
    fn robots_verdicts(&self) -> Vec<String> {
        let brief = |row: &Value| {
            format!("{} {} {}", row["domain"], row["robots"]["state"], row["robots"]["reason"])
                .replace('"', "")
        };
        let mut verdicts = Vec::from_iter(self.rows().iter().map(brief));
        verdicts.sort();
        verdicts
    }
}

#[test]
fn a_host_has_one_row_with_its_latest_definite_answers() {
    let fixture = Fixture::of_archives(&[&[
        robots("a.test", "503 Busy").on("2025-03-01"),
        robots("A.test", "200 OK").on("2025-02-01").with("WARC-IP-Address", "192.0.2.1"),
        WarcRecord::response("http://a.test/llms.txt", "200 OK", listing(&["/a.md"]))
            .on("2024-01-01"),
        robots("a.test", "404 Gone").on("2020-01-01"),
        robots("www.b.test", "403 No"),
        WarcRecord::response("https://c.test/docs/llms.txt", "200 OK", listing(&["/a.md"])),
        WarcRecord::new("request", "https://d.test/robots.txt", "GET /robots.txt HTTP/1.1\r\n\r\n"),
    ]]);
    std::fs::write(fixture.file("ranks"), "7,b.test\n9,other.test\n").unwrap();
    fixture.read("import 0.warc.gz --ranks=ranks").assert_says("The census has 2 hosts");
    let keys = [
        "domain",
        "rank",
        "robots/state",
        "robots/probed_at",
        "robots/address",
        "llms/state",
        "llms/probed_at",
    ];
    assert_eq!(
        picked(&fixture.rows().into(), &keys),
        json!([
            [
                "a.test",
                null,
                "present",
                "2025-02-01T12:00:00.000Z",
                "192.0.2.1",
                "present",
                "2024-01-01T12:00:00.000Z"
            ],
            [
                "www.b.test",
                7,
                "blocked",
                "2025-01-15T12:00:00.000Z",
                null,
                "skipped",
                "2025-01-15T12:00:00.000Z"
            ],
        ])
    );
    let current = "SELECT group_concat(state ORDER BY state) FROM files WHERE is_current";
    assert_eq!(fixture.ask::<String>(current), "blocked,present,present,skipped");
    let report = fixture.read("report");
    report.assert_says("No control request was made");
    report.assert_says("There are only successes for llms.txt in 0.warc.gz");
    assert_eq!(fixture.report()["warnings"].as_array().unwrap().len(), 1);
    fixture.read("reanalyze").assert_says("changed nothing");
    fixture.read("diff run.db").assert_says("2 domains in both runs");
}

#[test]
fn redirects_and_revisits_are_joined_across_files_in_any_order() {
    let redirect =
        |host: &str, target| WarcRecord::redirect(&format!("http://{host}/robots.txt"), target);
    let revisit = |host, head, digest| {
        WarcRecord::response(&format!("https://{host}/robots.txt"), head, "")
            .with("WARC-Type", "revisit")
            .with(DIGEST, digest)
    };
    let first = [
        redirect("chain.test", "http://hop.test/robots.txt"),
        redirect("page.test", "/"),
        redirect("moved.test", "/static/rules"),
        redirect("lost.test", "https://lost.test/robots.txt"),
        redirect("late.test", "https://end.test/robots.txt").on("2020-01-01"),
        redirect("loop.test", "/robots.txt"),
        redirect("wall.test", "/login"),
        revisit("same.test", "200 OK", "sha1:RULES"),
        revisit("orphan.test", "200 OK", "sha1:OTHER"),
        revisit("old.test", "304 Not Modified", "sha1:EMPTY").on("2025-06-01"),
    ];
    let second = [
        redirect("hop.test", "https://end.test/robots.txt"),
        robots("end.test", "200 OK").with(DIGEST, "sha1:RULES"),
        WarcRecord::response(
            "http://page.test/",
            "200 OK",
            format!("<html><p>{}", "Words. ".repeat(9000)),
        ),
        WarcRecord::response("http://moved.test/static/rules", "200 OK", ROBOTS),
        robots("old.test", "200 OK"),
    ];
    let expected = [
        "chain.test present ok",
        "end.test present ok",
        "hop.test present ok",
        "late.test skipped not-archived",
        "loop.test error redirect-loop",
        "lost.test skipped not-archived",
        "moved.test present ok",
        "old.test present ok",
        "orphan.test skipped not-archived",
        "page.test absent redirected",
        "same.test present ok",
        "wall.test blocked sign-in",
    ];
    for commands in
        [&["0.warc.gz 1.warc.gz"][..], &["1.warc.gz 0.warc.gz"], &["0.warc.gz", "1.warc.gz", "."]]
    {
        let fixture = Fixture::of_archives(&[&first, &second]);
        commands.iter().for_each(|files| _ = fixture.read(&format!("import {files}")));
        assert_eq!(fixture.robots_verdicts(), expected, "{commands:?}");
        let old = fixture.read("show old.test --format=json").json();
        assert_eq!(old["history"].as_array().unwrap().last().unwrap()["robots"]["body"], ROBOTS);
        assert_eq!(fixture.report()["robots"]["off_site"]["count"], 2);
        fixture.read("reanalyze").assert_says("changed nothing");
    }
}

#[test]
fn a_chain_of_redirects_is_cut_at_the_limit_in_any_order() {
    let record = |nth: usize| match nth {
        30 => robots("s30.test", "200 OK"),
        _ => robots(
            &format!("s{nth:02}.test"),
            &format!("301 Moved\nLocation: https://s{:02}.test/robots.txt", nth + 1),
        ),
    };
    let orders = [Vec::from_iter((0..=30).map(record)), Vec::from_iter((0..=30).rev().map(record))];
    let [forwards, backwards] = orders.map(|records| {
        let fixture = Fixture::of_archives(&[&records]);
        fixture.read("import 0.warc.gz");
        let first = "SELECT final_url FROM files JOIN observations o ON o.id = observation_id
            JOIN domains d ON d.id = domain_id WHERE name = 's00.test' AND file = 'robots'";
        assert_eq!(fixture.ask::<String>(first), "https://s10.test/robots.txt");
        fixture.robots_verdicts()
    });
    assert_eq!(forwards, backwards);
}

#[test]
fn cut_and_damaged_records_are_named_and_the_rest_is_read() {
    let mut broken = robots("broken.test", "200 OK").gzipped();
    let checksum = broken.len() - 6;
    broken[checksum] ^= 1;
    let zipped = WarcRecord::new("", "", ROBOTS).gzipped();
    let chunked =
        [format!("{:x}\r\n", zipped.len()).as_bytes(), &zipped, b"\r\n0\r\n\r\n"].concat();
    let records = [
        robots("marked.test", "200 OK").with("WARC-Truncated", "length").gzipped(),
        broken,
        robots("short.test", "200 OK\nContent-Length: 500").gzipped(),
        robots("undated.test", "200 OK").with("WARC-Date", "").gzipped(),
        robots("unpacked.test", "200 OK\nContent-Encoding: br\nTransfer-Encoding: chunked")
            .gzipped(),
        WarcRecord::response(
            "https://packed.test/robots.txt",
            "200 OK\nContent-Encoding: gzip\nTransfer-Encoding: chunked",
            chunked,
        )
        .gzipped(),
        robots("last.test", "200 OK").gzipped()[..40].to_vec(),
    ];
    let fixture = Fixture::of_archives(&[]);
    std::fs::write(fixture.file("a.warc.gz"), records.concat()).unwrap();
    let import = fixture.read("import a.warc.gz");
    import.assert_says("2 cut answers and 3 damaged records");
    assert!(import.stderr.contains(
        "a.warc.gz, record 2 (https://broken.test/robots.txt): its gzip data is damaged"
    ));
    assert_eq!(
        fixture.robots_verdicts(),
        [
            "marked.test error truncated",
            "packed.test present ok",
            "short.test error truncated",
            "unpacked.test present ok"
        ]
    );
    assert_eq!(
        picked(&fixture.report()["method"]["archives"]["problems"], &["record"]),
        json!([[1], [2], [3], [4], [7]])
    );
}

#[test]
fn https_counts_before_http_of_the_same_crawl_in_any_order() {
    let plain = |host| WarcRecord::response(&format!("http://{host}/robots.txt"), "404 No", "");
    let hosts = ["same.test", "soon.test", "years.test"];
    let secure = hosts.map(|host| robots(host, "200 OK").on("2025-01-01"));
    let plain = [
        plain(hosts[0]).on("2025-01-01"),
        plain(hosts[1]).on("2025-01-20"),
        plain(hosts[2]).on("2026-01-01"),
    ];
    for files in ["0.warc.gz 1.warc.gz", "1.warc.gz 0.warc.gz"] {
        let fixture = Fixture::of_archives(&[&secure, &plain]);
        fixture.read(&format!("import {files}"));
        let states = picked(&fixture.rows().into(), &["robots/state"]);
        assert_eq!(states, json!([["present"], ["present"], ["absent"]]));
        let urls = String::from_iter(hosts.map(|host| format!("https://{host}/cart\n")));
        let filter = ["filter", "-", "--db=run.db", "--agent=CCBot"];
        let kept = run_in(fixture.folder.path(), &filter, urls.as_bytes());
        assert_eq!(kept.stdout, "https://years.test/cart\n");
    }
}

#[test]
fn a_part_of_a_body_is_not_taken_for_the_whole() {
    let range = |whole| format!("206 Part\nContent-Range: bytes 0-{}/{whole}", ROBOTS.len() - 1);
    let fixture = Fixture::of_archives(&[&[
        robots("all.test", &range(ROBOTS.len())),
        robots("part.test", &range(900)),
        robots("segment.test", "200 OK").with("WARC-Segment-Number", "1"),
    ]]);
    fixture.read("import 0.warc.gz").assert_says("2 cut answers");
    assert_eq!(
        fixture.robots_verdicts(),
        ["all.test present ok", "part.test error truncated", "segment.test error truncated"]
    );
}

#[test]
fn an_archive_that_differs_only_in_its_middle_is_read() {
    let (fixture, padding) = (Fixture::of_archives(&[]), "x".repeat(200_000));
    let padding = WarcRecord::new("metadata", "https://a.test/", padding).plain();
    for name in ["a", "b"] {
        let answer = robots(&format!("{name}.test"), "200 OK").plain();
        std::fs::write(fixture.file(name), [&padding[..], &answer, &padding].concat()).unwrap();
    }
    fixture.read("import a b").assert_says("The census has 2 hosts");
}

#[test]
fn an_import_goes_on_after_its_last_commit() {
    let records = Vec::from_iter(
        (0..6).map(|nth| robots(&format!("d{nth}.test"), ["200 OK", "404 No"][nth % 2])),
    );
    let [whole, resumed] = [(); 2].map(|()| Fixture::of_archives(&[&records, &records[..4]]));
    whole.read("import 0.warc.gz");
    resumed.read("import 1.warc.gz");
    // This is the file as a kill would leave it after four records of the whole archive.
    let fingerprint: String = whole.ask("SELECT fingerprint FROM archives");
    let killed = format!(
        "UPDATE archives SET fingerprint = '{fingerprint}', is_read = FALSE; UPDATE sittings SET ended_at = NULL"
    );
    resumed.db().execute_batch(&killed).unwrap();
    assert_eq!(
        resumed.report()["warnings"],
        json!(["The import is not finished; the same command carries on."])
    );
    for _ in 0..2 {
        assert_eq!(resumed.read("import 0.warc.gz --format=json").json()["archives"]["records"], 6);
        assert_eq!(
            (resumed.rows(), resumed.ask("SELECT count(*) FROM observations")),
            (whole.rows(), 6)
        );
    }
}

#[test]
fn a_wrong_file_is_refused_before_anything_is_stored() {
    let fixture = Fixture::of_archives(&[&[robots("a.test", "200 OK")]]);
    std::fs::write(fixture.file("list"), "a.test\n").unwrap();
    for (line, cause) in [
        ("0.warc.gz list", "list is no web archive"),
        ("none", "no such file"),
        ("0.warc.gz --ranks=list", "has no ranks"),
    ] {
        fixture.try_read(&format!("import {line}")).assert_refused(cause);
        assert!(!fixture.path().exists());
    }
    fixture.run(&[]);
    fixture.try_read("import 0.warc.gz").assert_refused("was made by `census run`");
    std::fs::remove_file(fixture.path()).unwrap();
    let piped = std::fs::read(fixture.file("0.warc.gz")).unwrap();
    run_in(fixture.folder.path(), &["census", "import", "-", "--db=run.db"], &piped)
        .assert_says("The census has 1 host");
    fixture.try_run(&[]).assert_refused("was imported from archives");
}

#[test]
#[ignore = "reads ../shared, and needs Python with warcio"]
fn real_archives_import_as_warcio_reads_them() {
    let script = "import json, sys, warcio
for record in warcio.ArchiveIterator(open(sys.argv[1], 'rb')):
    url = record.rec_headers['WARC-Target-URI'] or ''
    if record.rec_type == 'response' and url.endswith('/robots.txt'):
        body = record.content_stream().read().decode('latin-1')
        print(json.dumps([url.split('/')[2], int(record.http_headers.get_statuscode()), record.rec_headers['WARC-Date'], body]))";
    let (fixture, archives) = (Fixture::of_archives(&[]), shared("archives"));
    let warcio = Command::new("python3")
        .args(["-c", script])
        .arg(archives.join("heritrix-2008.warc.gz"))
        .output();
    let expected = Run::from(warcio.unwrap()).succeeded().json_lines();
    let import = fixture.read(&format!("import {} --format=json", archives.display())).json();
    assert_eq!(
        (&import["archives"]["files"], &import["archives"]["damaged"]),
        (&json!(6), &json!(1))
    );
    let rows = fixture.read("export --bodies").json_lines();
    assert_eq!((rows.len(), expected.len()), (38, 38));
    for (row, expected) in rows.iter().zip(expected) {
        let (robots, body) = (&row["robots"], expected[3].as_str().unwrap());
        let has_rules = expected[1] == 200 && body.to_lowercase().contains("user-agent:");
        let time = robots["probed_at"].as_str().unwrap().replace(".000", "");
        assert_eq!(
            json!([row["domain"], robots["status"], time]),
            json!([expected[0], expected[1], expected[2]])
        );
        assert_eq!(robots["state"], if has_rules { "present" } else { "absent" }, "{body}");
        assert!(!has_rules || robots["body"] == body.replace("\r\n", "\n"), "{body}");
    }
}
