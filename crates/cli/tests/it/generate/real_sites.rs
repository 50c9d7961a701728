//! Real documentation sites, and the cases of `../shared/cases/sites`.

use std::process::Command;

use super::*;

fn copy_of(source: &Path) -> TempDir {
    let site = folder(&[]);
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(source.join("."))
            .arg(site.path())
            .status()
            .unwrap()
            .success()
    );
    site
}

fn section_names(site: &Path) -> String {
    let sections = gatepost_llms::LlmsTxt::parse(read(site, "llms.txt")).sections;
    Vec::from_iter(
        sections.iter().map(|it| &*it.name).filter(|it| !["Overview", "Optional"].contains(it)),
    )
    .join("; ")
}

/// Generates with no policy, and checks the result. Returns the names of the other indexes.
fn assert_publishable(site: &Path, base: &str, sections: &str) -> Vec<String> {
    let base = format!("--base-url={base}");
    let report = generate(site, &[&base, "--inject"]).succeeded().json();
    assert_eq!(section_names(site), sections);
    let check = run_in(site, &["check", ".", &base, "--deny=warnings", "--format=json"], b"");
    assert_eq!(
        (check.code, &check.json()["twins_compared"]),
        (0, &report["pages"]),
        "{}",
        check.stdout
    );
    assert!(!check.stdout.contains("llms-coverage"), "{}", check.stdout);
    report["editions"]
        .as_object()
        .unwrap()
        .keys()
        .map(|it| it.trim_end_matches("/llms.txt").to_owned())
        .collect()
}

#[test]
#[ignore = "needs ../shared and tar"]
fn six_generators_sites_follow_their_navigation_and_pass_check() {
    for (name, folder, sections, editions) in [
        (
            "docusaurus",
            "",
            "Tutorial - Basics; Tutorial - Extras; Blog; More",
            "docs/1.0 docs/next fr/docs/1.0 fr/docs/next fr",
        ),
        ("hugo", "", "Getting Started; Content & Structure; Customization; Blog; More", "he zh"),
        ("mdbook", "", "User guide; Reference guide", ""),
        (
            "mkdocs",
            "mkdocs-material",
            "Getting started; Setup; Plugins; Reference; Insiders; Community; Blog",
            "",
        ),
        ("starlight", "", "Start Here; Guides; Components; Reference", "de fr"),
        (
            "vitepress",
            "",
            "Introduction; Writing; Customization; Experimental; Reference; Guide",
            "es zh",
        ),
    ] {
        let (site, base) = (unpacked(name), format!("https://{name}.test/{folder}"));
        assert_eq!(
            assert_publishable(&site.path().join(folder), &base, sections).join(" "),
            editions
        );
    }
}

#[test]
#[ignore = "needs a Debian package, which .ci/run unpacks"]
fn postgresqls_manual_follows_its_parts_and_passes_check() {
    let site = copy_of(&project().join("target/debian-docs/postgresql"));
    let parts = "Preface; Tutorial; The SQL Language; Server Administration; Client Interfaces; Server Programming; Reference; Internals; Appendixes; More";
    assert_publishable(site.path(), "https://postgresql.test", parts);
}

#[test]
#[ignore = "needs ../shared and tar"]
fn faults_planted_in_a_real_site_are_found() {
    let site = unpacked("mdbook");
    let path = site.path();
    generate(path, &["--inject"]).succeeded();
    std::fs::remove_file(path.join("cli/init.html.md")).unwrap();
    let twin = read(path, "cli/serve.html.md");
    std::fs::write(
        path.join("cli/serve.html.md"),
        &twin[..twin[..twin.len() / 2].rfind("\n\n").unwrap()],
    )
    .unwrap();
    let without_guide = String::from_iter(
        read(path, "llms.txt")
            .split_inclusive('\n')
            .filter(|it| !it.contains("/guide/") && !it.contains("User guide")),
    );
    std::fs::write(path.join("llms.txt"), without_guide).unwrap();
    let check = run_in(path, &["check", ".", "--base-url=a.test"], b"");
    for words in [
        "error[link-broken]: https://a.test/cli/init.html.md",
        "warning[twin-parity]: https://a.test/cli/serve.html.md",
        "3 in /guide/",
    ] {
        check.assert_says(words);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn each_shared_case_is_right() {
    let case = |name: &str| copy_of(&shared("../cases/sites").join(name));
    let llms_txt = |name: &str| {
        let site = case(name);
        generate(site.path(), &["--base-url=https://kettle.test"]).succeeded();
        (
            outline(site.path(), "llms.txt").join(" "),
            read(site.path(), "llms.txt"),
            section_names(site.path()),
        )
    };
    for (name, folder) in [("old-version-wins", "docs"), ("locale-wins", "guides")] {
        let (paths, ..) = llms_txt(name);
        assert_eq!(
            paths
                .split(' ')
                .filter(|it| it.starts_with(&format!("/{folder}/"))
                    && it.matches('/').count() == 3
                    && it.ends_with('/'))
                .count(),
            10
        );
        assert!(!paths.contains("1.0/boil") && !paths.contains("fr/guides"), "{paths}");
    }
    assert_eq!(llms_txt("same-title").0.matches("/quickstart").count(), 2);
    assert_eq!(llms_txt("section-named-blog").2, "Setup; Reference; Blog");
    assert!(llms_txt("title-bullet").1.contains("[Page one]"));
    let check = run_in(
        case("check-misses").path(),
        &["check", ".", "--base-url=kettle.test", "--format=json"],
        b"",
    );
    assert_eq!(check.findings()[..2], ["error link-broken:5", "error twin-broken"]);
}
