//! Makes archives and corpora from the real robots.txt files of `../shared`.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use gatepost_robots::Robots;
use gatepost_testweb::WarcRecord;

/// The shared files over-sample huge ones, which would favour gatepost over both peers.
const MAX_FILE_BYTES: usize = 16 << 10;
const HEADERS: &str = "Date: Wed, 15 Jan 2025 12:00:00 GMT\nServer: nginx\nContent-Type: text/plain; charset=utf-8\n\
    Cache-Control: max-age=3600\nVary: Accept-Encoding\nConnection: keep-alive";

pub(crate) struct RealFiles(Vec<Vec<u8>>);

fn host(number: usize) -> String {
    format!("www.s{:x}.test", (number as u32).wrapping_mul(0x9E37_79B1))
}

impl RealFiles {
    pub(crate) fn read() -> Self {
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/robots/files");
        let mut paths =
            Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        paths.sort();
        let files = paths.iter().map(|path| std::fs::read(path).unwrap());
        Self(files.filter(|body| body.len() <= MAX_FILE_BYTES).collect())
    }

    /// A real file with the host's own sitemap, so that every body is distinct.
    fn body(&self, number: usize) -> Vec<u8> {
        let sitemap = format!("\nSitemap: https://{}/sitemap.xml\n", host(number));
        [&self.0[number % self.0.len()], sitemap.as_bytes()].concat()
    }

    /// Writes an archive in Common Crawl's layout: each response between its request and its metadata.
    /// Of ten responses, seven are files, two are 404s and one redirects to the same host's file.
    pub(crate) fn write_archive(&self, path: &Path, responses: usize) {
        let (mut file, mut rng) =
            (BufWriter::new(File::create(path).unwrap()), fastrand::Rng::with_seed(1));
        for number in 0..responses {
            let url = |scheme: &str, number| format!("{scheme}://{}/robots.txt", host(number));
            let secure = url("https", number);
            let (url, head, body) = match number % 10 {
                0 => (url("http", number + 1), format!("301 Moved\nLocation: {}", url("https", number + 1)), Vec::new()),
                8 | 9 => (secure, "404 Not Found".into(), format!("<html><title>Not Found</title><h1>Not Found</h1><p>{} has no such page.</html>", host(number)).into()),
                _ => (secure, "200 OK".into(), self.body(number)),
            };
            let request = format!(
                "GET /robots.txt HTTP/1.1\r\nUser-Agent: CCBot/2.0\r\nAccept: */*\r\nHost: {}\r\n\r\n",
                host(number)
            );
            let head = format!(
                "{head}\n{HEADERS}\nETag: \"{:x}\"\nContent-Length: {}",
                rng.u64(..),
                body.len()
            );
            for record in [
                WarcRecord::new("request", &url, request),
                WarcRecord::response(&url, &head, body)
                    .with("WARC-Payload-Digest", &format!("sha1:{:032X}", rng.u128(..))),
                WarcRecord::new("metadata", &url, format!("fetchTimeMs: {}\r\n", rng.u8(..))),
            ] {
                let record =
                    record.with("WARC-Record-ID", &format!("<urn:uuid:{:032x}>", rng.u128(..)));
                file.write_all(&record.with("WARC-IP-Address", "192.0.2.1").gzipped()).unwrap();
            }
        }
    }

    /// Writes a plain archive with one response for each host. With `is_short`, the bodies have only their sitemap.
    pub(crate) fn write_plain_archive(&self, path: &Path, hosts: usize, is_short: bool) {
        let (mut file, empty) =
            (BufWriter::new(File::create(path).unwrap()), Self(vec![Vec::new()]));
        for number in 0..hosts {
            let body = if is_short { empty.body(number) } else { self.body(number) };
            let url = format!("https://{}/robots.txt", host(number));
            file.write_all(&WarcRecord::response(&url, "200 OK", body).plain()).unwrap();
        }
    }

    /// Writes URLs of hosts drawn at random. One in ten has a path that some rule of its host's file matches.
    pub(crate) fn write_urls(&self, path: &Path, hosts: usize, urls: usize) {
        const FOLDERS: [&str; 6] = ["blog", "news/2024", "products", "en/docs", "wiki", "about"];
        let examples = |body| {
            let robots = Robots::parse(body);
            let paths = robots
                .groups()
                .flat_map(|group| group.rules())
                .filter_map(|rule| rule.example_path());
            Vec::from_iter(paths.filter(|path| path.bytes().all(|byte| byte.is_ascii_graphic())))
        };
        let (examples, mut rng) =
            (Vec::from_iter(self.0.iter().map(examples)), fastrand::Rng::with_seed(2));
        let mut file = BufWriter::new(File::create(path).unwrap());
        for _ in 0..urls {
            let number = rng.usize(..hosts);
            match rng.choice(&examples[number % examples.len()]).filter(|_| rng.u8(..10) == 0) {
                Some(path) => writeln!(file, "https://{}{path}", host(number)),
                None => writeln!(
                    file,
                    "https://{}/{}/a-page-about-{}.html",
                    host(number),
                    FOLDERS[rng.usize(..FOLDERS.len())],
                    rng.u32(..)
                ),
            }
            .unwrap();
        }
    }
}
