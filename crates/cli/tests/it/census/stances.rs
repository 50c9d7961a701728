//! The report's figures on blocking, and on what is unknown.

use super::*;

#[test]
fn blocking_is_counted_by_name_by_band_and_against_llms_txt() {
    const SITES: [(&str, u16); 6] = [
        ("User-agent: GPTBot\nDisallow: /\n", 200),
        ("User-agent: *\nDisallow: /\n", 200),
        ("User-agent: *\nDisallow: /\nAllow: /llms.txt\n", 404),
        ("User-agent: Bingbot\nDisallow: /\n", 200),
        ("User-agent: Google-Extended\nDisallow: /\n", 404),
        ("User-agent: *\nAllow: /\n", 403),
    ];
    let fixture = Fixture::of_numbered(SITES.len(), |number, seen| match seen.path.as_str() {
        "/robots.txt" => Reply::text(SITES[number].0),
        _ => serving(seen, with_status(SITES[number].1)),
    });
    let ranked = (0..SITES.len()).map(|number| format!("{},d{number}.test\n", 999 + number));
    std::fs::write(fixture.file("list"), String::from_iter(ranked)).unwrap();
    fixture.run(&[]);
    let report = fixture.report();
    let stances = &report["stances"];
    let subsets = json!([
        stances,
        stances["bands"][0],
        stances["bands"][1],
        stances["with_llms_txt"],
        stances["without_llms_txt"]
    ]);
    assert_eq!(
        picked(
            &subsets,
            &["domains", "blocks_any_ai/count", "blocks_any_ai_by_name/count", "closes_root/count"]
        ),
        json!([[6, 3, 2, 2], [2, 2, 1, 1], [4, 1, 1, 1], [2, 1, 1, 0], [2, 1, 1, 1]])
    );
    let gptbot = stances["crawlers"].as_array().unwrap().iter().find(|it| it["token"] == "GPTBot");
    assert_eq!(
        picked(
            &json!([gptbot]),
            &["blocked_by_name/count", "blocked_by_wildcard/count", "closes_root/count"]
        ),
        json!([[1, 1, 3]])
    );
    assert_eq!(report["llms"]["adoption"]["bounds"], json!([2.0 / 6.0, 4.0 / 6.0]));
    let text = fixture.read("report");
    text.assert_says("having no file: 1 skipped and 1 blocked");
    text.assert_says("anywhere from 33.3% to 66.7%");
}
