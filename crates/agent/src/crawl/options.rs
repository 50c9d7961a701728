//! The options of a crawl, and its progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gatepost_robots::Use;

/// How to crawl. Start from the default, and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrawlOptions {
    /// If there are any, only URLs that match one are read. They are patterns as in robots.txt, such
    /// as `/docs/` or `*.pdf$`. One that starts with neither `/` nor `*` may match anywhere in a path.
    pub include: Vec<String>,
    /// URLs that match one of these patterns are not read.
    pub exclude: Vec<String>,
    /// The most pages to read: 100,000 by default.
    pub max_pages: usize,
    /// What the pages are for. A page is left out if the site disallows that use of it.
    pub purpose: Option<Use>,
    /// Whether to follow links that look endless, such as a calendar's, until `max_pages`.
    pub allow_endless: bool,
    /// Keep a clone of this to watch the crawl from another task.
    pub progress: CrawlProgress,
}

impl Default for CrawlOptions {
    fn default() -> Self {
        let (include, exclude, progress) = Default::default();
        Self { include, exclude, max_pages: 100_000, purpose: None, allow_endless: false, progress }
    }
}

/// How far a crawl has come. Clones share their counts.
#[derive(Clone, Debug, Default)]
pub struct CrawlProgress(Arc<(AtomicUsize, AtomicUsize)>);

impl CrawlProgress {
    /// How many pages have been read, or found unchanged.
    pub fn pages(&self) -> usize {
        self.0.0.load(Ordering::Relaxed)
    }

    /// How many known URLs are still to be visited.
    pub fn queued(&self) -> usize {
        self.0.1.load(Ordering::Relaxed)
    }

    pub(super) fn set(&self, pages: usize, queued: usize) {
        self.0.0.store(pages, Ordering::Relaxed);
        self.0.1.store(queued, Ordering::Relaxed);
    }
}
