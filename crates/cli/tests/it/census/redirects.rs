//! Redirects that lose the path, or that lead to a page.

use super::*;

#[test]
fn a_redirect_to_a_page_is_told_by_that_page() {
    const TARGETS: [(&str, &str); 9] = [
        ("/", "absent redirected"),
        ("/docs/authors", "absent redirected"),
        ("/llms.txt/", "absent html"),
        ("/gone", "absent not-found"),
        ("/cart/login.php?next=/llms.txt", "blocked sign-in"),
        ("http://login.d0.test/u/1", "blocked sign-in"),
        ("/members", "blocked sign-in"),
        ("http://consent.d0.test/m?continue=/llms.txt", "blocked consent"),
        ("/cookie-wall/", "blocked consent"),
    ];
    let fixture = Fixture::of_numbered(TARGETS.len(), |number, seen| match seen.path.as_str() {
        "/robots.txt" => Reply::text(ROBOTS),
        "/llms.txt" => Reply::redirect(302, TARGETS[number].0),
        "/gone" => Reply::empty(404),
        "/members" => Reply::html("Tea", "<input type=\"password\">"),
        _ => Reply::html("Tea", "Welcome."),
    });
    fixture.run(&[]);
    assert_eq!(fixture.verdicts(), TARGETS.map(|(_, verdict)| format!("present ok, {verdict}")));
}

#[test]
fn a_dropped_path_is_asked_for_at_the_origin_that_it_led_to() {
    let fixture = Fixture::of_numbered(4, |number, seen| {
        let to = |host: &str| Reply::redirect(301, &format!("http://{host}/"));
        match (number, seen.header("host").starts_with("www."), seen.path.as_str()) {
            (_, _, "/") => page(),
            (0, false, _) | (1, false, "/llms.txt") | (2, false, _) => {
                to(&format!("www.d{number}.test"))
            }
            (2, true, _) => to("d2.test"),
            (3, ..) => to("www.d0.test"),
            _ => serving(seen, llms_txt()),
        }
    });
    fixture.run(&[]);
    assert_eq!(
        picked(&fixture.rows().into(), &["origin", "robots/reason", "llms/reason"]),
        json!([
            ["http://www.d0.test", "ok", "ok"],
            ["http://d1.test", "ok", "ok"],
            ["http://www.d2.test", "redirected", "redirected"],
            ["http://d3.test", "redirected", "redirected"],
        ])
    );
    fixture.read("reanalyze").assert_says("changed nothing");
    let (filter, urls) = (
        ["filter", "-", "--db=run.db", "--agent=CCBot", "--annotate"],
        "d0.test/cart\nwww.d0.test/cart",
    );
    let rows = run_in(fixture.folder.path(), &filter, urls.as_bytes()).json_lines();
    assert_eq!(
        picked(&rows.into(), &["gatepost/reason"]),
        json!([["no-robots-txt"], ["disallowed"]])
    );
}

#[test]
fn an_older_verdict_on_a_long_page_is_corrected_by_where_its_redirect_led() {
    let fixture = Fixture::of_numbered(2, |number, seen| match seen.path.as_str() {
        "/llms.txt" => Reply::redirect(302, ["/", "/login"][number]),
        _ => Reply::html("Tea", &"Words. ".repeat(9000)),
    });
    fixture.run(&[]);
    let now = fixture.verdicts();
    let as_before =
        "UPDATE files SET state = 'absent', reason = 'html'; UPDATE observations SET analyser = 2";
    fixture.db().execute_batch(as_before).unwrap();
    assert_eq!(fixture.read("reanalyze --format=json").json()["verdicts_changed"], 2);
    assert_eq!(fixture.verdicts(), now);
}
