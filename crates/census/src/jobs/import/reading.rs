//! Reads one archive. A plain answer is recorded at once, and any other record is staged for the join.

use std::time::Instant;

use gatepost_evidence::{BodyEnd, MAX_FILE_BYTES};
use gatepost_text::{grouped, shorten};
use gatepost_warc::Record;
use url::Url;

use super::archive::Archive;
use super::capture::{Capture, answered_url, file_at};
use super::recorder::{MAX_CAPTURES, Recorder};
use super::staging::Packer;
use super::{COMMIT_EVERY, PROBLEMS_SHOWN};
use crate::error::{CensusError, StoreResult};
use crate::model::ArchiveProblem;
use crate::store::{self, ArchiveProgress, Census, JoinState};

/// This much is kept of a page that a file may redirect to, which is enough to see what it is.
const PAGE_BYTES: usize = 32 << 10;
const MEDIA_BYTES: usize = 256;
/// Progress is reported after this many records.
const REPORT_EVERY: usize = 256;

pub(super) struct ArchiveReader<'a, 'c> {
    pub census: &'c Census,
    pub recorder: &'a mut Recorder<'c>,
    pub archive: &'a Archive,
    pub progress: ArchiveProgress,
    pub packer: &'a mut Packer,
    /// How many problems this command has met, in any archive.
    pub problems: &'a mut usize,
}

impl ArchiveReader<'_, '_> {
    /// Passes over the records that an earlier command stored. `on_progress` gets the position in the file.
    pub(super) fn read(mut self, mut on_progress: impl FnMut(u64)) -> Result<(), CensusError> {
        let (archive, census) = (self.archive, self.census);
        let (mut reader, mut number) = (archive.reader()?, 0);
        while !self.progress.is_read {
            let due = Instant::now() + COMMIT_EVERY;
            census.atomically::<_, CensusError>(|| {
                self.progress.is_read = loop {
                    let Some(record) =
                        reader.next_record().map_err(|error| archive.error(error))?
                    else {
                        break true;
                    };
                    number += 1;
                    if number > self.progress.counts.records {
                        self.progress.counts.records = number;
                        self.add(&record)?;
                    }
                    if number % REPORT_EVERY == 0 {
                        on_progress(reader.position());
                        if Instant::now() >= due {
                            break false;
                        }
                    }
                };
                Ok(store::save_archive_progress(census, &self.progress)?)
            })?;
        }
        Ok(())
    }

    fn add(&mut self, record: &Record<'_>) -> StoreResult<()> {
        let url = answered_url(record);
        let file = url.as_ref().and_then(file_at).map(|(_, file)| file);
        let capture = url.map(|url| {
            let max_bytes = if may_be_a_file(&url) { MAX_FILE_BYTES } else { PAGE_BYTES };
            Capture::of(record, url, max_bytes)
        });
        let unreadable =
            capture.as_ref().and_then(|it| it.as_ref().err()).filter(|_| file.is_some());
        if let Some(problem) =
            record.damage.map(|it| it.to_string()).or(unreadable.map(|it| it.to_string()))
        {
            self.progress.counts.damaged += 1;
            self.report(record, problem)?;
        }
        let Some(Ok(capture)) = capture else { return Ok(()) };
        let Some(file) = file else { return self.stage(trimmed(capture), JoinState::Page) };
        let answers = self.progress.counts.answers.entry(file).or_default();
        answers.all += 1;
        answers.successes += usize::from(capture.response.status < 400);
        if capture.needs_join() {
            return self.stage(capture, JoinState::Waiting);
        }
        if capture.is_cut() && record.damage.is_none() {
            self.progress.counts.cut += 1;
            let whole = capture.failure.as_ref().map(ToString::to_string);
            self.report(
                record,
                whole.unwrap_or(
                    "the body was cut at a size limit, and is judged by its start".to_owned(),
                ),
            )?;
        }
        let digest = capture.digest.clone();
        if !self.recorder.record(capture.into_exchange(), self.progress.id, digest.as_deref())? {
            self.progress.counts.left_out += 1;
            self.report(
                record,
                format!(
                    "its host already has {} answers, which is the limit",
                    grouped(MAX_CAPTURES)
                ),
            )?;
        }
        Ok(())
    }

    fn stage(&mut self, capture: Capture, state: JoinState) -> StoreResult<()> {
        store::stage(self.census, &self.packer.pack(capture, self.progress.id, state))
    }

    fn report(&mut self, record: &Record<'_>, problem: String) -> StoreResult<()> {
        let problem = ArchiveProblem {
            archive: self.archive.input.file_name(),
            record: self.progress.counts.records,
            url: record.uri("warc-target-uri").map(|url| shorten(url, 200).into_owned()),
            problem,
        };
        *self.problems += 1;
        if *self.problems <= PROBLEMS_SHOWN {
            tracing::warn!("{problem}");
        }
        store::save_archive_problem(self.census, self.progress.id, &problem)
    }
}

fn may_be_a_file(url: &Url) -> bool {
    let path = url.path().to_ascii_lowercase();
    ["robots", "llm", ".txt", ".md"].iter().any(|part| path.contains(part))
}

/// Marks a page that was cut to save room, so that its start is never taken for a whole file.
fn trimmed(mut page: Capture) -> Capture {
    let kind = page.response.headers.media_type().unwrap_or_default();
    if ["image/", "video/", "audio/", "font/"].iter().any(|media| kind.starts_with(media)) {
        page.response.trim(MEDIA_BYTES);
    }
    if page.response.end == BodyEnd::Capped && !may_be_a_file(&page.response.url) {
        page.response.end = BodyEnd::Trimmed;
    }
    page
}
