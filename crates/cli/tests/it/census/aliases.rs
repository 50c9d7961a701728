//! Domains that redirect to another site, and vendors, in the report and in a diff.

use super::*;

/// Ten aliases of d0, and after them ten domains of their own, of which `own_files` have an llms.txt.
fn answer(number: usize, seen: &Seen, has_brand_file: bool, own_files: usize) -> Reply {
    let shop = format!("# Agent Instructions\n\nSee /.well-known/ucp on d{number}.test.\n");
    match number {
        0 if seen.path == "/robots.txt" && !has_brand_file => {
            Reply::text("User-agent: GPTBot\nDisallow: /\n")
        }
        0 => serving(seen, with_status(if has_brand_file { 200 } else { 404 })),
        1..=10 => Reply::redirect(301, &format!("http://d0.test{}", seen.path)),
        _ if number <= 10 + own_files => serving(seen, Reply::text(shop)),
        _ => serving(seen, Reply::empty(404)),
    }
}

#[test]
fn aliases_are_marked_and_are_no_template() {
    let fixture = Fixture::of_numbered(20, |number, seen| answer(number, seen, true, 1));
    fixture.run(&[]);
    let rows = Value::from(fixture.rows()[..2].to_vec());
    assert_eq!(
        picked(&rows, &["llms/off_site", "robots/off_site", "llms/address"]),
        json!([[false, false, "127.0.0.1"], [true, true, "127.0.0.1"]])
    );
    let keys = [
        "llms/adoption/present",
        "llms/adoption/of_own_site",
        "llms/distinct_files",
        "llms/off_site_hosts",
        "authors/clusters",
        "authors/aliases/count",
        "stances/domains",
        "stances/of_own_site/domains",
    ];
    assert_eq!(
        picked(&json!([fixture.report()]), &keys),
        json!([[12, 2.0 / 10.0, 2, [{"host": "d0.test", "domains": 10}], [], 9, 20, 10]])
    );
}

#[test]
fn a_diff_names_the_host_or_the_vendor_behind_a_change() {
    let [phase, seen_phase] = phase();
    let fixture = Fixture::of_numbered(21, move |number, seen| match seen_phase.load(Relaxed) {
        0 => answer(number, seen, true, 1),
        _ => answer(number, seen, false, 5),
    });
    fixture.run(&[]);
    std::fs::rename(fixture.path(), fixture.file("old.db")).unwrap();
    phase.store(1, Relaxed);
    fixture.run(&[]);
    let diff = |flags: &str| {
        run_in(fixture.folder.path(), &["census", "diff", "old.db", "run.db", flags], b"")
    };
    let text = diff("--format=text");
    text.assert_says("4 gained, 11 lost");
    text.assert_says("Of the 11 lost, 10 redirect to one host, d0.test. Of the 4 gained, 4 have the file of one vendor, shopify.");
    text.assert_says("Without the domains that redirect to another site: 4 gained, 1 lost");
    assert_eq!(
        diff("--format=json").json()["robots"]["explained_by"][0],
        json!({"change": "tightened", "host": "d0.test", "domains": 10, "of": 11})
    );
}

#[test]
fn a_generator_without_a_signature_is_marked_as_a_guess() {
    let fixture = Fixture::of_numbered(2, |number, seen| {
        let links = (0..[2, 9][number]).map(|nth| format!("- [Page](https://tea.test/{nth}.md)\n"));
        serving(seen, Reply::text(format!("# Tea\n\n## Docs\n\n{}", String::from_iter(links))))
    });
    fixture.run(&[]);
    assert_eq!(
        picked(&fixture.rows().into(), &["llms/kind", "llms/kind_guessed"]),
        json!([[null, false], ["mintlify", true]])
    );
    assert_eq!(fixture.report()["authors"]["generators"][0]["guessed"], true);
    fixture.read("report").assert_says("mintlify, guessed from shape");
}
