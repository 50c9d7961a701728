//! What was read from the web archives of an import.

use std::collections::BTreeMap;
use std::fmt;

use gatepost_text::{count, join_some};
use serde::{Deserialize, Serialize};

use super::file::File;

/// One archive with this many answers for a file, all of them successes, has been filtered.
const ENOUGH_TO_EXPECT_A_FAILURE: usize = 40;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct ArchiveCounts {
    /// Records of every type, damaged ones included.
    pub records: usize,
    /// The answers for robots.txt and for llms.txt.
    pub answers: BTreeMap<File, AnswerCounts>,
    /// Answers whose body is incomplete.
    pub cut: usize,
    pub damaged: usize,
    /// Answers past the limit for one host.
    pub left_out: usize,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct AnswerCounts {
    pub all: usize,
    /// Those with a status below 400. A redirect counts, since archives of successes keep the ones that lead to them.
    pub successes: usize,
}

#[derive(Debug, Serialize)]
pub struct ArchiveProblem {
    pub archive: String,
    /// The record's place in its archive, from 1.
    pub record: usize,
    pub url: Option<String>,
    pub problem: String,
}

#[derive(Debug, Default, Serialize)]
pub struct ArchiveSummary {
    /// Whether every archive was read to its end, and the redirects were joined after that.
    pub complete: bool,
    pub files: usize,
    #[serde(flatten)]
    pub counts: ArchiveCounts,
    /// For each file, the first few archives that hold only successes.
    pub only_successes: BTreeMap<File, Vec<String>>,
    /// The first cut bodies, damaged records and answers that were left out.
    pub problems: Vec<ArchiveProblem>,
}

impl ArchiveSummary {
    /// Sums up archives, each given with its name.
    pub(crate) fn of(archives: &[(String, ArchiveCounts)]) -> Self {
        let mut sum = ArchiveCounts::default();
        for (_, counts) in archives {
            sum.records += counts.records;
            sum.cut += counts.cut;
            sum.damaged += counts.damaged;
            sum.left_out += counts.left_out;
            for (&file, answers) in &counts.answers {
                let total = sum.answers.entry(file).or_default();
                total.all += answers.all;
                total.successes += answers.successes;
            }
        }
        let only_successes = sum.answers.iter().filter_map(|(file, total)| {
            let is_filtered = |it: &AnswerCounts| {
                it.successes == it.all
                    && (total.successes == total.all || it.all >= ENOUGH_TO_EXPECT_A_FAILURE)
            };
            let filtered =
                archives.iter().filter(|(_, it)| it.answers.get(file).is_some_and(is_filtered));
            let names = Vec::from_iter(filtered.take(10).map(|(name, _)| name.clone()));
            (!names.is_empty()).then_some((*file, names))
        });
        Self {
            files: archives.len(),
            only_successes: only_successes.collect(),
            counts: sum,
            ..Self::default()
        }
    }

    /// What must be known before the figures are quoted.
    pub fn warnings(&self) -> Vec<String> {
        let unfinished = "The import is not finished; the same command carries on.";
        let mut warnings = Vec::from_iter((!self.complete).then(|| unfinished.to_owned()));
        warnings.extend(self.only_successes.iter().map(|(file, names)| format!(
            "There are only successes for {} in {}, and no 404 or other failure. Hosts without the file were probably left out, so no adoption rate follows.",
            file.file_name(), join_some(names, 3)
        )));
        warnings.extend((self.counts.damaged > 0).then(|| {
            format!(
                "The archives have {}, whose answers are missing or unknown. A long damaged stretch counts as one record.",
                count(self.counts.damaged, "damaged record")
            )
        }));
        warnings.extend(self.counts.answers.is_empty().then(|| {
            "The archives hold no answer for /robots.txt or /llms.txt. Common Crawl keeps its robots.txt responses apart from its pages.".to_owned()
        }));
        warnings
    }
}

impl fmt::Display for ArchiveProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, record {}", self.archive, self.record)?;
        self.url.iter().try_for_each(|url| write!(f, " ({url})"))?;
        write!(f, ": {}", self.problem)
    }
}
