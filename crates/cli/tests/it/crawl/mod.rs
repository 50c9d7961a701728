//! `gatepost crawl`, and `search` in its file.

mod discovery;
mod file;
mod output;
mod real_sites;
mod refresh;

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex};

use gatepost_testweb::{Reply, Site};
use serde_json::Value;
use tempfile::TempDir;

use crate::harness::*;

/// A site that a test may edit, which answers conditional requests, and a folder for its crawl.
struct Crawl {
    site: Site,
    replies: Arc<Mutex<BTreeMap<String, Reply>>>,
    /// The paths whose bodies have been sent.
    downloads: Arc<Mutex<Vec<String>>>,
    work: TempDir,
}

/// A page that links to each of `links`.
fn linking(title: &str, links: &[&str]) -> Reply {
    let links =
        String::from_iter(links.iter().map(|link| format!("<a href='{link}'><svg></svg></a>")));
    Reply::html(
        title,
        &format!("<nav>{links}</nav><main><h1>{title}</h1><p>All about {title}.</main>"),
    )
}

impl Crawl {
    /// The reply at `*` answers every path but robots.txt.
    fn of(replies: impl IntoIterator<Item = (&'static str, Reply)>) -> Self {
        let replies = Arc::new(Mutex::new(BTreeMap::from_iter(
            replies.into_iter().map(|(path, it)| (path.to_owned(), it)),
        )));
        let downloads = Arc::<Mutex<Vec<String>>>::default();
        let (served, sent) = (Arc::clone(&replies), Arc::clone(&downloads));
        let site = Site::named("site.test").otherwise(move |seen| {
            let served = served.lock().unwrap();
            let for_all = served.get("*").filter(|_| seen.path != "/robots.txt");
            let Some(reply) = for_all.or(served.get(&seen.path)) else { return Reply::empty(404) };
            let described = format!("{reply:?}");
            let etag = format!(
                "\"{}\"",
                BuildHasherDefault::<DefaultHasher>::default().hash_one(&described)
            );
            if seen.header("if-none-match") == etag {
                return Reply::empty(304);
            }
            sent.lock()
                .unwrap()
                .extend(described.contains("status: 200").then(|| seen.path.clone()));
            reply.clone().header("etag", &etag)
        });
        Self { site: site.start(), replies, downloads, work: folder(&[]) }
    }

    /// A site whose pages `handler` makes.
    fn of_site(site: Site) -> Self {
        Self { site, replies: Arc::default(), downloads: Arc::default(), work: folder(&[]) }
    }

    fn set(&self, path: &str, reply: Option<Reply>) {
        let mut replies = self.replies.lock().unwrap();
        match reply {
            Some(reply) => replies.insert(path.to_owned(), reply),
            None => replies.remove(path),
        };
    }

    fn command(&self, start: &str, flags: &[&str]) -> std::process::Command {
        let (url, route) = (self.site.url(start), self.site.connect_to());
        let usual = [
            "crawl",
            &url,
            "--db=crawl.db",
            "--cache-dir=cache",
            "--retries=0",
            "--allow-net=127.0.0.1",
            "--connect-to",
            &route,
        ];
        command_in(self.work.path(), &[&usual, flags].concat())
    }

    fn run(&self, start: &str, flags: &[&str]) -> Run {
        self.command(start, flags).output().unwrap().into()
    }

    /// Crawls from the top, and gives each page as its path and its change.
    #[track_caller]
    fn changes(&self, flags: &[&str]) -> String {
        changes_in(&self.run("/", &[&["--format=jsonl"], flags].concat()))
    }

    fn search(&self, flags: &[&str]) -> Run {
        run_in(self.work.path(), &[&["search", "crawl.db", "--format=json"], flags].concat(), b"")
    }

    fn take_downloads(&self) -> Vec<String> {
        std::mem::take(&mut self.downloads.lock().unwrap())
    }
}

fn changes_in(run: &Run) -> String {
    let brief = |page: &Value| {
        let reason = page["reason"].as_str().map(|it| format!(" ({it})")).unwrap_or_default();
        format!(
            "{} {}{reason}",
            page["url"].as_str().unwrap().replace("http://site.test", ""),
            page["change"].as_str().unwrap()
        )
    };
    let mut pages = Vec::from_iter(run.json_lines().iter().map(brief));
    pages.sort();
    pages.join(", ")
}

fn robots(lines: &str) -> Reply {
    Reply::text(format!("User-agent: *\n{lines}\n"))
}
