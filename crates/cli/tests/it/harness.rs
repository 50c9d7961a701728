//! Running the binary, and the healthy site that tests plant faults in.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use gatepost_testweb::{Dns, Reply, Site, SiteBuilder};
use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Run {
    #[track_caller]
    pub(crate) fn succeeded(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self
    }

    /// Status 2, and one line that names the cause.
    #[track_caller]
    pub(crate) fn assert_refused(&self, cause: &str) {
        let Self { code, stdout, stderr } = self;
        assert_eq!((*code, stdout.as_str(), stderr.lines().count()), (2, "", 1), "{stderr}");
        assert!(stderr.starts_with("error: ") && stderr.contains(cause), "{stderr}");
    }

    /// However the output is wrapped or aligned.
    #[track_caller]
    pub(crate) fn assert_says(&self, words: &str) {
        let text = Vec::from_iter(self.stdout.split_whitespace()).join(" ");
        assert!(text.contains(words), "{words:?} is not in:\n{}", self.stdout);
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON in {:?}: {}", self.stdout, self.stderr))
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Each finding as `severity rule:line`.
    pub(crate) fn findings(&self) -> Vec<String> {
        let brief = |finding: &Value| {
            let line = finding["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
            format!(
                "{} {}{line}",
                finding["severity"].as_str().unwrap(),
                finding["rule"].as_str().unwrap()
            )
        };
        self.json()["findings"].as_array().unwrap().iter().map(brief).collect()
    }

    /// The message or help of the nth finding.
    pub(crate) fn text(&self, nth: usize, key: &str) -> String {
        self.json()["findings"][nth][key].as_str().unwrap().to_owned()
    }
}

pub(crate) fn command_in(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gatepost"));
    command
        .args(args)
        .current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .env_remove("RUST_LOG")
        .env_remove("GATEPOST_QUEUE")
        .env_remove("GATEPOST_MCP_TOKEN")
        .env_remove("GATEPOST_WEBHOOK");
    for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(crate) fn run_in(folder: &Path, args: &[&str], stdin: &[u8]) -> Run {
    let mut child = command_in(folder, args).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(stdin);
    child.wait_with_output().unwrap().into()
}

pub(crate) fn run(args: &[&str]) -> Run {
    run_in(&project(), args, b"")
}

pub(crate) fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub(crate) fn shared(path: &str) -> PathBuf {
    project().join("../shared/data").join(path)
}

pub(crate) fn rust_docs() -> PathBuf {
    let sysroot = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap().stdout;
    Path::new(str::from_utf8(&sysroot).unwrap().trim()).join("share/doc/rust/html")
}

pub(crate) fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// Runs with the sites' names leading to them, and every other name unknown.
pub(crate) fn run_against(sites: &[&Site], args: &[&str]) -> Run {
    // Runs share a cache only if they have the same resolver.
    static DNS: std::sync::LazyLock<Dns> = std::sync::LazyLock::new(|| Dns::start(&[]));
    let mut all: Vec<String> = args.iter().map(|&arg| arg.to_owned()).collect();
    all.extend([format!("--dns={}", DNS.address), "--retries=0".to_owned()]);
    all.extend(sites.iter().map(|site| format!("--connect-to={}", site.connect_to())));
    run(&all.iter().map(String::as_str).collect::<Vec<_>>())
}

/// Checks the first site, with the guard open for the others.
pub(crate) fn check(sites: &[&Site], flags: &[&str]) -> Run {
    run_against(
        sites,
        &[&["check", &sites[0].url("/"), "--format=json", "--allow-net=127.0.0.1/32"], flags]
            .concat(),
    )
}

/// A command that reads the web as an agent, with nothing kept on disk.
pub(crate) fn as_agent(site: &Site, args: &[&str]) -> Run {
    run_against(&[site], &[args, &["--allow-net=127.0.0.1/32", "--no-cache"]].concat())
}

pub(crate) const ROBOTS: &str = "User-agent: *\nDisallow: /cart\n";

/// An llms.txt whose first link is on line 4.
pub(crate) fn listing(urls: &[&str]) -> String {
    "# Acme\n\n## Docs\n".to_owned()
        + &urls.iter().map(|url| format!("- [Page]({url})\n")).collect::<String>()
}

pub(crate) fn page() -> Reply {
    Reply::markdown("# A page\n\nWords.\n")
}

/// A site with no finding at all.
pub(crate) fn healthy() -> SiteBuilder {
    Site::named("site.test")
        .at("/", Reply::html("Acme", "Welcome").header("link", "</llms.txt>; rel=describedby"))
        .at("/robots.txt", Reply::text(ROBOTS))
        .at("/llms.txt", Reply::text(listing(&["/a.md"])))
        .at("/a.md", page())
}

pub(crate) fn with_robots(lines: &str) -> SiteBuilder {
    healthy().at("/robots.txt", Reply::text(lines.replace(" | ", "\n")))
}

pub(crate) fn with_llms(text: &str) -> SiteBuilder {
    healthy().at("/llms.txt", Reply::text(text))
}

pub(crate) fn with_links(urls: &[&str]) -> SiteBuilder {
    with_llms(&listing(urls))
}

/// One of the real sites of `../shared`.
pub(crate) fn unpacked(name: &str) -> TempDir {
    let (site, archive) = (folder(&[]), shared(&format!("sites/{name}.tar.xz")));
    let mut tar = Command::new("tar");
    assert!(
        tar.args(["--strip-components=1", "-xf"])
            .arg(archive)
            .current_dir(site.path())
            .status()
            .unwrap()
            .success()
    );
    site
}
