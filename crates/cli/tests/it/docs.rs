//! The manual says what is so. Its commands run with example.com as a site on loopback.

use std::path::{Path, PathBuf};
use std::process::Command;

use gatepost_testweb::{Authority, Dns, Reply, Site, Web, WebPlan};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use tempfile::TempDir;

use crate::harness::*;

/// Adds the network flags where they are taken. A no is an answer too.
const GATEPOST: &str = r#"
set -euo pipefail
gatepost() {
    if [[ $("$BINARY" "$@" --help) == *--dns* && $* != *--labels* ]]; then set -- "$@" $NETWORK; fi
    "$BINARY" "$@" || [ $? = 1 ]
}
"#;

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(project().join(path)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let entries = ["", "docs"].iter().flat_map(|folder| project().join(folder).read_dir().unwrap());
    entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("md".as_ref()))
        .collect()
}

fn blocks(page: impl AsRef<Path>, language: &str) -> String {
    let (mut code, mut is_wanted) = (String::new(), false);
    for event in Parser::new(&read(page)) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                is_wanted = &*info == language
            }
            Event::Text(text) if is_wanted => code.push_str(&text),
            _ => is_wanted = false,
        }
    }
    code
}

fn follow(script: &str, domain: &str, work: &TempDir, network: &[String]) -> Run {
    let script = script.replace("example.com", domain);
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("{GATEPOST} cp -r \"$0\" examples\n{script}")])
        .arg(project().join("examples"));
    bash.env("BINARY", env!("CARGO_BIN_EXE_gatepost")).env("NETWORK", network.join(" "));
    bash.envs(["XDG_CACHE_HOME", "XDG_DATA_HOME"].map(|name| (name, work.path())));
    Run::from(bash.current_dir(work).output().unwrap()).succeeded()
}

fn follow_on_the_example_site(script: &str) -> Run {
    let (authority, dns) = (Authority::generate(), Dns::start(&[]));
    let site = Site::named("site.test").https(&authority).otherwise(|seen| {
        let name = if seen.path == "/" { "/index.html" } else { &seen.path };
        let text = std::fs::read_to_string(project().join(format!("examples/site{name}")));
        match text.map(|text| text.replace("harbour-tea.example", "site.test")) {
            Ok(text) if name.ends_with(".html") => Reply::typed("text/html", text),
            Ok(text) if name.ends_with(".md") => Reply::markdown(text),
            Ok(text) => Reply::text(text),
            Err(_) => Reply::empty(404),
        }
    });
    let site = site.start();
    let network = [
        format!("--dns={}", dns.address),
        format!("--connect-to={}", site.connect_to()),
        format!("--cacert={}", authority.pem_file().display()),
        "--allow-net=127.0.0.1".to_owned(),
    ];
    follow(script, "site.test", &folder(&[]), &network)
}

#[test]
fn the_guide_for_owners() {
    let run = follow_on_the_example_site(&blocks("docs/owners.md", "sh"));
    run.assert_says("Harbour Tea");
    run.assert_says("CCBot");
}

#[test]
fn the_guide_for_agent_builders() {
    let run = follow_on_the_example_site(&blocks("docs/agents.md", "sh"));
    run.assert_says("# Brewing");
    assert!(!run.stderr.contains("refused"), "{}", run.stderr);
}

#[test]
#[ignore = "needs curl and Python"]
fn the_guide_for_researchers() {
    let web = Web::start(WebPlan::of(100));
    let work = folder(&[("top-1m.csv.zip", &web.plan().list()), ("have-llms.txt", "s1.web.test")]);
    follow(&blocks("docs/census.md", "sh"), "s1.web.test", &work, &web.flags());
    assert!(["report.html", "run.parquet"].iter().all(|name| work.path().join(name).exists()));
}

#[test]
fn the_readme_shows_what_check_prints() {
    let (printed, shown) =
        (run(&["check", "examples/site"]).succeeded().stdout, blocks("README.md", "text"));
    assert!(shown.contains("Harbour Tea"));
    for part in shown.split("…\n") {
        assert!(printed.contains(part), "{part}");
    }
}

#[test]
fn the_readme_shows_what_fetch_prints() {
    let shown = blocks("README.md", "console");
    let (commands, output): (Vec<_>, Vec<_>) =
        shown.lines().partition(|line| line.starts_with("$ "));
    let run = follow_on_the_example_site(&commands.join("\n").replace("$ ", ""));
    let printed = run.stdout + &run.stderr;
    assert!(commands.len() == 2 && output.iter().all(|line| printed.contains(line)), "{printed}");
}

#[test]
fn each_command_of_the_reference_has_flags_that_exist() {
    let scripts =
        String::from_iter(pages().iter().map(|page| blocks(page, "sh"))).replace("\\\n", "");
    let commands =
        Vec::from_iter(scripts.lines().filter_map(|line| line.strip_prefix("gatepost ")));
    assert!(commands.len() > 50);
    for command in commands {
        let words = shlex::split(command).unwrap();
        let words = words.iter().map(String::as_str).take_while(|word| ![">", "|"].contains(word));
        // Help comes last, so all before it is parsed, and nothing is done.
        let run = run(&Vec::from_iter(words.chain(["--help"])));
        assert!(
            run.code == 0 || run.stderr.contains("key.json: no such file"),
            "{command}: {}",
            run.stderr
        );
    }
}

#[test]
fn each_link_within_the_manual_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches(['#', ' '])
            .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        for event in Parser::new(&read(&page)) {
            let Event::Start(Tag::Link { dest_url: link, .. } | Tag::Image { dest_url: link, .. }) =
                event
            else {
                continue;
            };
            let (path, wanted) = link.split_once('#').unwrap_or((&link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let has_heading = || {
                read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            let is_sound =
                link.contains("://") || target.exists() && (wanted.is_empty() || has_heading());
            assert!(is_sound, "{}: {link}", page.display());
        }
    }
}

#[test]
fn crates_depend_only_on_those_that_are_drawn_below_them() {
    let drawing = blocks("docs/architecture.md", "text");
    let row = |name: &str| {
        drawing.lines().position(|row| row.split(' ').any(|it| it == name)).expect(name)
    };
    for entry in project()
        .join("crates")
        .read_dir()
        .unwrap()
        .flatten()
        .filter(|it| it.file_name() != "testweb")
    {
        let (name, manifest) =
            (entry.file_name().into_string().unwrap(), read(entry.path().join("Cargo.toml")));
        let lines = manifest.lines().take_while(|line| *line != "[dev-dependencies]");
        for used in
            lines.filter_map(|line| line.strip_prefix("gatepost-")?.split(['.', ' ']).next())
        {
            assert!(row(used) > row(&name), "{name} uses {used}");
        }
    }
}
