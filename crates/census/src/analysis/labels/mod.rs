//! `census crosscheck --labels`: compares a census with labels that were made independently.

mod columns;
mod label;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use gatepost_files::{Input, NumberedLine};
use gatepost_text::shorten;
use serde::{Deserialize, Serialize};

use self::columns::{Columns, LabelledField};
use self::label::{CensusSide, Outcome};
use crate::error::{CensusError, ListError, StoreResult};
use crate::list::{self, ListFile, MAX_LINES_WITHOUT_DOMAIN, Splitter};
use crate::model::{File, History, Time};
use crate::store::{self, Census, Scope};

/// How many examples are listed of each kind of mismatch or problem. The rest are only counted.
const MAX_EXAMPLES: usize = 20;
/// Large enough for a row of `census export --bodies`.
const MAX_RECORD_BYTES: usize = 32 << 20;

/// The result of comparing one table. It is stored in the census as JSON.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Comparison {
    pub created_at: Time,
    pub name: String,
    pub sha256: String,
    pub rows: usize,
    /// How many rows have a domain that the census has not probed.
    pub not_in_census: usize,
    #[serde(rename = "strangers")]
    pub not_in_census_examples: Vec<String>,
    /// How many rows were skipped because an earlier row has the same domain and crawler.
    pub repeated: usize,
    /// How many rows have no domain, plus how many labels could not be parsed.
    pub unreadable: usize,
    /// The first few unreadable rows and labels, each with its line number.
    pub problems: Vec<String>,
    pub ignored_columns: Vec<String>,
    /// The counts for each labelled field, named like the column of `census export`.
    pub subjects: BTreeMap<String, Compared>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Compared {
    pub agreed: usize,
    pub disagreed: usize,
    /// Labels for which only one side has a definite value.
    pub unknown: usize,
    /// `agreed / (agreed + disagreed)`
    pub agreement: Option<f64>,
    pub disagreements: Vec<Mismatch>,
}

/// The domains on which we have one value and the table has another.
#[derive(Debug, Deserialize, Serialize)]
pub struct Mismatch {
    pub ours: String,
    pub theirs: String,
    pub count: usize,
    pub domains: Vec<String>,
}

/// Stores the result for the report. A column called just `state` or `kind` is about `file`.
pub fn compare_labels(db: &Path, labels: &Input, file: File) -> Result<Comparison, CensusError> {
    let (mut source, census) = (ListFile::open(labels)?, Census::open_to_amend(db)?);
    let mut comparison = Comparison {
        created_at: Time::now(),
        name: source.input.file_name(),
        sha256: source.sha256()?,
        ..Comparison::default()
    };
    let no_domain = |place| ListError::NoDomain { input: labels.clone(), place };
    list::with_lines::<_, CensusError>(&mut source, |first, rest| {
        let mut columns = Columns::find(labels, &first, store::crawler_tokens(&census)?, file)?;
        let header = columns.header.clone();
        let mut lines = first.into_iter().filter(|line| line.0 > header.0).map(Ok).chain(rest);
        let (mut last_useful, mut seen) = (0, HashSet::new());
        while let Some((number, record)) = next_record(&mut lines, &columns.splitter, labels)? {
            if record != header.1
                && !record.starts_with("# ")
                && comparison.add_row(&census, &mut columns, &mut seen, number, &record)?
            {
                last_useful = number;
            } else if number - last_useful > MAX_LINES_WITHOUT_DOMAIN {
                return Err(no_domain(format!(" after line {last_useful}")).into());
            }
        }
        comparison.ignored_columns = columns.ignored;
        Ok(())
    })?;
    if comparison.rows == 0 {
        return Err(no_domain(" below its header".to_owned()).into());
    }
    if comparison.subjects.is_empty() {
        let why = comparison.why_empty();
        return Err(CensusError::NothingCompared { labels: labels.clone(), why });
    }
    store::save_comparison(&census, &comparison.sha256, &comparison)?;
    Ok(comparison)
}

/// Also tries the name with or without `www.`, in which tables of URLs often differ from the list.
fn history_of(census: &Census, name: &str) -> StoreResult<Option<History>> {
    let other = name.strip_prefix("www.").map_or_else(|| format!("www.{name}"), str::to_owned);
    match store::find_history(census, Scope::Name(name))? {
        None => store::find_history(census, Scope::Name(&other)),
        found => Ok(found),
    }
}

/// Reads one CSV record, which spans several lines if a quoted cell does.
fn next_record(
    lines: &mut impl Iterator<Item = Result<NumberedLine, ListError>>,
    splitter: &Splitter,
    input: &Input,
) -> Result<Option<NumberedLine>, ListError> {
    let Some((line, mut record)) = lines.next().transpose()? else { return Ok(None) };
    let mut is_open = splitter.ends_in_quotes(&record, false);
    while is_open {
        let next = lines.next().transpose()?.filter(|_| record.len() < MAX_RECORD_BYTES);
        let (_, next) = next.ok_or_else(|| ListError::OpenQuote { input: input.clone(), line })?;
        is_open = splitter.ends_in_quotes(&next, true);
        record.extend(["\n", &next]);
    }
    Ok(Some((line, record)))
}

impl Comparison {
    /// Compares the labels of one row, and returns whether the row has a domain.
    fn add_row(
        &mut self,
        census: &Census,
        columns: &mut Columns,
        seen: &mut HashSet<(i64, Option<String>)>,
        number: usize,
        record: &str,
    ) -> Result<bool, CensusError> {
        let row = columns.splitter.split_record(record);
        let is_markdown =
            |cell: &String| cell.starts_with("```") || cell.trim_matches(['-', ':']).is_empty();
        let name = match list::domain(row.get(columns.domain).map_or("", String::as_str)) {
            Ok(name) => name,
            Err(_) if row.iter().all(is_markdown) => return Ok(false),
            Err(problem) => {
                self.note_unreadable(number, &problem.to_string());
                return Ok(false);
            }
        };
        self.rows += 1;
        let Some(history) = history_of(census, &name)? else {
            self.not_in_census += 1;
            self.not_in_census_examples
                .extend((self.not_in_census_examples.len() < MAX_EXAMPLES).then_some(name));
            return Ok(true);
        };
        if !seen.insert((history.id, columns.crawler(&row))) {
            self.repeated += 1;
            return Ok(true);
        }
        let side = CensusSide::of(census, &history);
        for (field, label) in columns.labels(&row) {
            let field = match field {
                Ok(field) => field,
                Err(token) => {
                    self.note_unreadable(number, &format!(
                        "the census has no stances of {:?}; add that crawler to gatepost.toml and run `census reanalyze`",
                        shorten(token, 40)
                    ));
                    continue;
                }
            };
            match side.compare(&field, label)? {
                Outcome::Unreadable(expected) => {
                    let label = shorten(label, 40);
                    let problem = format!("{} is {label:?}, and not {expected}", field.name());
                    self.note_unreadable(number, &problem);
                }
                outcome => self.count(&field, &history.name, outcome),
            }
        }
        Ok(true)
    }

    fn count(&mut self, field: &LabelledField, domain: &str, outcome: Outcome) {
        let compared = self.subjects.entry(field.name()).or_default();
        match outcome {
            Outcome::Pair(ours, theirs) if ours == theirs => compared.agreed += 1,
            Outcome::Pair(ours, theirs) => compared.disagree(domain, ours, theirs),
            Outcome::Unknown | Outcome::Unreadable(_) => compared.unknown += 1,
        }
        let judged = compared.agreed + compared.disagreed;
        compared.agreement = (judged > 0).then(|| compared.agreed as f64 / judged as f64);
    }

    fn note_unreadable(&mut self, line: usize, problem: &str) {
        self.unreadable += 1;
        self.problems.extend(
            (self.problems.len() < MAX_EXAMPLES).then(|| format!("line {line}: {problem}")),
        );
    }

    fn why_empty(&self) -> String {
        if self.not_in_census == self.rows {
            return "the census has probed none of its domains".to_owned();
        }
        self.problems.first().map_or("its cells are empty", String::as_str).to_owned()
    }
}

impl Compared {
    fn disagree(&mut self, domain: &str, ours: String, theirs: String) {
        self.disagreed += 1;
        let mismatches = &mut self.disagreements;
        let is_same = |known: &Mismatch| known.ours == ours && known.theirs == theirs;
        let mismatch = match mismatches.iter().position(is_same) {
            Some(nth) => &mut mismatches[nth],
            None if mismatches.len() == MAX_EXAMPLES => return,
            None => mismatches.push_mut(Mismatch { ours, theirs, count: 0, domains: Vec::new() }),
        };
        mismatch.count += 1;
        mismatch.domains.extend((mismatch.domains.len() < MAX_EXAMPLES).then(|| domain.to_owned()));
    }
}
