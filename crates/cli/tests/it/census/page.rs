//! Text from sites in what is printed, and the HTML report in a browser.

use super::*;

const HOSTILE: &str = "=1+1 <script>alert(1)</script> \"><img src=x> \u{1b}[2J \u{202E}";

/// It reaches the report through a cluster's excerpt, a closed link and a SOM format.
fn hostile_fixture() -> Fixture {
    let fixture = Fixture::of_numbered(200, |nth, seen| match (nth % 5, seen.path.as_str()) {
        (0, "/robots.txt") => Reply::text(format!(
            "User-agent: *\nDisallow: /docs\nSOM-Endpoint: https://a.test/\nSOM-Format: {HOSTILE}\n"
        )),
        (0, _) => {
            let link = format!("/docs/{}", "long".repeat(60));
            serving(
                seen,
                Reply::text(format!(
                    "# =cmd|calc\n\n> {HOSTILE} {}\n\n## Docs\n\n- [One of the pages of it]({link})\n",
                    "W".repeat(150)
                )),
            )
        }
        _ => serving(seen, with_status(if nth < 40 { 400 } else { 404 })),
    });
    fixture.run(&["--rate=200"]);
    fixture
}

#[test]
fn site_text_stays_text_in_the_terminal_csv_and_html() {
    let fixture = hostile_fixture();
    for command in [
        "report",
        "report --format=html",
        "show d0.test --headers",
        "sample --state=present",
        "export --format=csv --bodies",
    ] {
        let output = fixture.read(command).stdout;
        assert!(
            output.contains("alert(1)") && !output.contains(['\u{1b}', '\u{202E}']),
            "{command}"
        );
    }
    let (html, csv) =
        (fixture.read("report --format=html").stdout, fixture.read("export --format=csv").stdout);
    assert!(!html.contains("<script") && !html.contains("<img"));
    assert!(csv.contains(",'=cmd|calc,") && !csv.contains(",=") && !csv.contains(",\"="));
}

/// Loads the report with its scripts forbidden, at a phone's width and a desk's, and says what it finds.
const EXAMINER: &str = r#"<!doctype html>
<iframe sandbox="allow-same-origin" src="report.html" width="360"></iframe>
<iframe sandbox="allow-same-origin" src="report.html" width="1200"></iframe>
<script>
onload = () => {
  const findings = [...document.querySelectorAll("iframe")].map(({ contentDocument: page, contentWindow: view }) => {
    const all = (selector) => [...page.querySelectorAll(selector)];
    const [present, absent] = all(".stack div i").map((part) => part.getBoundingClientRect().width);
    return {
      overflows: page.documentElement.scrollWidth > view.innerWidth,
      active: all("script, img, iframe, object, form, [src], link[href]:not([href^=data])").length,
      fetched: view.performance.getEntriesByType("resource").length,
      deadLinks: all("a").filter((link) => !page.getElementById(link.hash.slice(1))).length,
      smallestFont: Math.min(...all("td, p, li").map((cell) => parseFloat(view.getComputedStyle(cell).fontSize))) >= 12,
      stack: Math.round((10 * absent) / present) / 10,
      hasBars: all(".track i").filter((bar) => bar.getBoundingClientRect().width > 10).length > 5,
      hasFlaggedWindow: all(".series .red").some((bar) => bar.getBoundingClientRect().height > 30),
      showsScriptAsText: page.body.innerText.includes("<script" + ">alert(1)"),
    };
  });
  document.body.textContent = "@@" + JSON.stringify(findings) + "@@";
};
</script>"#;

#[test]
#[ignore = "needs Chromium"]
fn the_html_report_is_whole_and_fits_a_phone_without_scripts() {
    let fixture = hostile_fixture();
    std::fs::write(fixture.file("report.html"), fixture.read("report --format=html").stdout)
        .unwrap();
    std::fs::write(fixture.file("examiner.html"), EXAMINER).unwrap();
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
        --disable-sync --allow-file-access-from-files --user-data-dir=profile --dump-dom";
    let mut chromium = Command::new("chromium");
    chromium
        .args(flags.split(' '))
        .arg("--host-resolver-rules=MAP * ~NOTFOUND")
        .args(is_root.then_some("--no-sandbox"));
    let run = Run::from(
        chromium
            .arg(fixture.file("examiner.html"))
            .current_dir(fixture.folder.path())
            .output()
            .unwrap(),
    );
    let findings: Value =
        serde_json::from_str(run.stdout.split("@@").nth(1).expect(&run.stderr)).unwrap();
    let expected = json!({
        "overflows": false, "active": 0, "fetched": 0, "deadLinks": 0, "smallestFont": true,
        "stack": 3.2, "hasBars": true, "hasFlaggedWindow": true, "showsScriptAsText": true,
    });
    assert_eq!(findings, json!([expected, expected]));
}
