//! `census report`: one pass over the domains, in which each part counts what it needs.

mod authors;
mod closed_links;
mod clusters;
mod counts;
mod files;
mod method;
mod preferences;
mod quality;
mod slices;
mod stances;

use std::collections::BTreeMap;

use gatepost_crawlers::Registry;
use gatepost_evidence::State;
use gatepost_llms::LlmsTxt;
use serde::Serialize;

pub use self::authors::{Authors, Cluster, Generator};
pub use self::closed_links::ClosedLinks;
use self::counts::Count;
pub use self::counts::{Adoption, Portion, Standing};
pub use self::files::{Cause, FileReport};
pub use self::method::Method;
pub use self::preferences::{Som, Usage};
pub use self::quality::{Anomaly, Quality, Rate, Sign, Status, Window};
pub use self::slices::Slice;
pub use self::stances::{CrawlerStances, Stances};
use crate::history::History;
use crate::recheck::Rechecked;
use crate::sample::band_of;
use crate::store::Scope;
use crate::{Census, Comparison, Crosschecked, File, PassKind, StoreError};

/// Of the list alone, but for `controls`. Serialised, the output of `--format json`.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Whether every domain has been probed.
    pub complete: bool,
    /// What must be done before the figures are quoted.
    pub warnings: Vec<String>,
    pub domains: usize,
    pub probed: usize,
    pub reachable: usize,
    #[serde(flatten)]
    pub files: BTreeMap<File, FileReport>,
    pub bands: Vec<Slice>,
    /// The largest first.
    pub tlds: Vec<Slice>,
    pub controls: Vec<Slice>,
    pub authors: Authors,
    pub stances: Stances,
    pub usage: Usage,
    pub som: Som,
    pub closed_links: ClosedLinks,
    pub quality: Quality,
    pub rechecks: Vec<Rechecked>,
    pub crosschecks: Vec<Crosschecked>,
    pub labels: Vec<Comparison>,
    pub method: Method,
    /// What the figures cannot tell.
    pub caveats: Vec<String>,
}

impl Census {
    pub fn report(&self, registry: &Registry) -> Result<Report, StoreError> {
        let mut counters = Counters::new(self)?;
        self.each_history(Scope::All, |history| counters.add(self, registry, history))?;
        let Counters {
            files,
            slices,
            authors,
            stances,
            preferences,
            closed_links,
            quality,
            dates,
            ..
        } = counters;
        let (weights, domains) = (self.weights()?, self.count_listed()?);
        let [robots, llms] = [File::Robots, File::Llms].map(|file| files[&file].current);
        let recheck = |pass| Rechecked::of(self, self.pass(pass)?);
        let rechecks: Vec<_> =
            self.passes(PassKind::Recheck)?.into_iter().map(recheck).collect::<Result<_, _>>()?;
        let crosschecks =
            self.passes(PassKind::Crosscheck)?.into_iter().map(|pass| Crosschecked::of(self, pass));
        let ([bands, tlds, controls], (usage, som)) =
            (slices.finish(&weights), preferences.finish(&robots, &weights));
        let report = Report {
            complete: llms.probed().total() == domains,
            warnings: Vec::new(),
            domains,
            probed: llms.probed().total(),
            reachable: llms.reachable.total(),
            files: files
                .into_iter()
                .map(|(file, counter)| (file, counter.finish(&weights, !rechecks.is_empty())))
                .collect(),
            bands,
            tlds,
            controls,
            authors: authors.finish(self, &llms, &weights)?,
            stances: stances.finish(self, registry, &weights)?,
            usage,
            som,
            closed_links: closed_links.finish(&llms, &weights),
            quality: quality.finish(self.path()),
            rechecks,
            crosschecks: crosschecks.collect::<Result<_, _>>()?,
            labels: self.comparisons()?,
            method: dates.finish(self)?,
            caveats: Vec::new(),
        };
        Ok(Report {
            warnings: method::warnings(&report),
            caveats: method::caveats(&report),
            ..report
        })
    }
}

#[derive(Default)]
struct Counters {
    files: BTreeMap<File, files::Counter>,
    slices: slices::Counter,
    authors: authors::Counter,
    stances: stances::Counter,
    preferences: preferences::Counter,
    closed_links: closed_links::Counter,
    quality: quality::Counter,
    dates: method::Counter,
    has_controls: bool,
}

impl Counters {
    fn new(census: &Census) -> Result<Self, StoreError> {
        let terms = census.terms()?;
        let files = File::asked(terms.full).iter().map(|&file| (file, files::Counter::default()));
        Ok(Self {
            files: files.collect(),
            has_controls: !terms.controls.is_empty(),
            ..Self::default()
        })
    }

    fn add(
        &mut self,
        census: &Census,
        registry: &Registry,
        history: &History,
    ) -> Result<(), StoreError> {
        let one = Count::one_in(band_of(history.rank));
        if self.has_controls {
            self.slices.add_controls(census.control_groups_of(history.id)?, one, history);
        }
        if !history.is_listed {
            return Ok(());
        }
        self.files.iter_mut().for_each(|(&file, counter)| counter.add(file, one, history));
        self.slices.add(one, history);
        self.quality.add(history);
        self.dates.add(history);
        self.stances.add(census, one, history)?;
        let present = |file| history.current(file).filter(|found| found.state() == State::Present);
        if let Some(robots) = present(File::Robots) {
            self.preferences.add(one, census.details_of(robots.answer)?.unwrap_or_default());
        }
        self.authors.add_domain(one, history);
        if let Some(llms) = present(File::Llms) {
            let text = census.text_of(llms.answer)?.unwrap_or_default();
            let file = LlmsTxt::parse(&text);
            self.authors.add_file(one, history, llms, &text, &file);
            if let Some(robots) = present(File::Robots) {
                let site = closed_links::Site { name: &history.name, robots, llms, file: &file };
                self.closed_links.add(one, &site, &census.body_of(robots.answer)?, registry);
            }
        }
        Ok(())
    }
}
