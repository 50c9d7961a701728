//! Usage preferences and SOM directives.

use super::*;

#[test]
fn usage_syntax() {
    let lines = [
        "Content-Usage: train-ai = n",
        "Content-Usage: ai=n",
        "Content-Usage: train-ai=no",
        "Content-Usage: /x",
        "Content-Usage: search=n, search=y",
        "Content-Signal: /blog/, ai-train=no",
        "Content-Signal: train-ai=no",
    ];
    for line in lines {
        expect(with_robots(&format!("User-agent: * | {line}")), &["warning usage-syntax:2"]);
    }
    expect(
        with_robots("Content-Signal: search=yes | User-agent: * | Disallow:"),
        &["warning usage-syntax:1"],
    );
    expect(with_robots("User-agent: * | Content-Usage: future=y"), &["note usage-syntax:2"]);
    expect(
        healthy().at("/a.md", page().header("content-usage", "Train-AI=n")),
        &["warning usage-syntax"],
    );
    expect(
        with_robots(
            "User-agent: * | Content-Usage: /x/ train-ai=n;why=1 | Content-Signal: ai-train=no, use=reference",
        ),
        &[],
    );
}

#[test]
fn usage_conflict() {
    for lines in [
        "User-agent: * | Content-Usage: train-ai=n | Content-Signal: ai-train=yes | Disallow: /$ | Allow: /blog/",
        "User-agent: Google-Extended | Content-Usage: train-ai=n | Content-Usage: train-ai=y",
        "User-agent: * | Content-Usage: /*.pdf train-ai=n | Content-Signal: /docs/ ai-train=yes",
    ] {
        expect(with_robots(lines), &["warning usage-conflict:2"]);
    }
    let site = |line: &str, header| {
        with_robots(&format!("User-agent: * | {line}"))
            .at("/a.md", page().header("content-signal", header))
    };
    let run =
        expect(site("Content-Usage: train-ai=n", "ai-train=yes"), &["warning usage-conflict:2"]);
    let message = "Content-Usage on line 2 disallows train-ai for http://site.test/a.md, but the Content-Signal header allows it";
    assert_eq!(run.text(0, "message"), message);
    expect(site("Content-Usage: search=y", "search=no"), &["warning usage-conflict:2"]);
    expect(
        site("Content-Usage: search=y | Content-Signal: search=no", "ai-train=no"),
        &["warning usage-conflict:3"],
    );
    expect(
        site("Content-Usage: train-ai=n | Content-Usage: /a train-ai=y", "ai-train=yes, search=no"),
        &[],
    );
}

fn with_som(directives: &str, answer: Reply) -> SiteBuilder {
    with_robots(&format!("{ROBOTS}SOM-Endpoint: http://site.test/som | {directives}"))
        .at("/som?url=http%3A%2F%2Fsite.test%2F", answer)
}

#[test]
fn som_directive() {
    for directive in
        ["SOM-Scope: all", "SOM-Freshness: 1h", "SOM-Token-Budget: 0", "SOM-Format: SOM/1.0"]
    {
        expect(
            with_som(&format!("SOM-Format: markdown | {directive}"), page()),
            &["warning som-directive:5"],
        );
    }
    expect(with_som("SOM-Scope: full-page", page()), &["warning som-directive:3"]);
    expect(with_robots("SOM-Endpoint: /som | SOM-Format: markdown"), &["warning som-directive:1"]);
    expect(with_som("SOM-Format: pdf", page()), &["note som-directive:4"]);
    expect(
        with_som(
            "som-format: Markdown | SOM-Format: markdown | SOM-Freshness: 0 | SOM-Rate-Limit: 60/minute",
            page(),
        ),
        &[],
    );
}

#[test]
fn som_endpoint() {
    let som = |url: &str| {
        Reply::typed(
            "application/json",
            format!(r#"{{"som_version":"0.1","url":"{url}","regions":[]}}"#),
        )
    };
    let wrong = [
        Reply::empty(404),
        Reply::empty(502),
        Reply::html("Acme", "Hello"),
        page(),
        Reply::typed("application/json", "{}"),
        som("http://site.test/b"),
    ];
    for answer in wrong {
        expect(with_som("SOM-Format: SOM/1.0", answer), &["error som-endpoint:3"]);
    }
    expect(with_som("SOM-Format: markdown", som("http://site.test/")), &["error som-endpoint:3"]);
    expect(with_som("SOM-Format: SOM/1.0", som("http://site.test/")), &[]);
    expect(with_som("SOM-Format: SOM/1.0 | SOM-Auth: bearer", Reply::empty(401)), &[]);
}
