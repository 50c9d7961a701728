//! `census show` and `census sample`

use super::*;

#[test]
fn show_has_each_hop_and_the_error_beside_the_status() {
    let dns = Dns::answering(|name| at(&[1]).filter(|_| name.starts_with('d')));
    let fixture = Fixture::of_numbered_with(1, dns, |_, seen| {
        serving(seen, Reply::redirect(301, "http://gone.test/llms.txt"))
    });
    fixture.run(&[]);
    let shown = fixture.read("show HTTPS://D0.test/page --headers");
    shown.assert_says("301 to http://gone.test/llms.txt");
    shown.assert_says("error dns-nxdomain: the name gone.test does not exist");
    shown.assert_says("cache-control: max-age=300");
    shown
        .assert_says("robots.txt (current): present, status 200 | User-agent: * | Disallow: /cart");
    assert_eq!(fixture.read("show d0.test --body=robots").stdout, ROBOTS);
    fixture.try_read("show d7.test").assert_refused("has no domain d7.test");
}

#[test]
fn sample_draws_bodies_of_one_state_by_its_seed() {
    let fixture = Fixture::of_numbered(40, |nth, seen| {
        serving(seen, if nth % 2 == 0 { llms_txt() } else { Reply::html("Home", "a\nb\nc") })
    });
    fixture.run(&[]);
    let draw = |flags: &str| {
        Value::from(fixture.read(&format!("sample --format=json {flags}")).json_lines())
    };
    assert_eq!(
        picked(&draw("--state=absent -n2 --lines=1"), &["reason", "lines_left_out"]),
        json!([["html", 2], ["html", 2]])
    );
    assert_eq!(
        picked(&draw("--state=present -n99"), &["body"]),
        json!(vec![[listing(&["/a.md"])]; 20])
    );
    assert!(draw("--seed=1") == draw("--seed=1") && draw("--seed=1") != draw("--seed=2"));
    assert_eq!(fixture.read("sample --state=error").stderr, "0 drawn of the 0 that match\n");
}
