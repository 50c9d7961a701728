//! The report's sections on states, adoption, and who wrote the files.

use gatepost_census::File;
use gatepost_census::report::{Cluster, CountAndShare, FileReport, ReasonCount, Report, Slice};
use gatepost_evidence::{State, is_guessed};
use gatepost_text::{count, grouped, join_some};

use super::super::summary;
use super::cells::{ADOPTION_HEADINGS, adoption_row, counted, share};
use crate::render::document::{Block, Document, Part, Tone, row};

const REASONS_SHOWN: usize = 10;
const TLDS_SHOWN: usize = 15;
const GENERATORS_SHOWN: usize = 12;
const CLUSTERS_SHOWN: usize = 8;
const CLUSTERS_QUOTED: usize = 3;
pub(super) fn add_states(document: &mut Document, report: &Report) {
    for file in [File::Llms, File::Robots, File::LlmsFull] {
        if let Some(found) = report.files.get(&file) {
            add_file(document, file, found);
        }
    }
}

fn add_file(document: &mut Document, file: File, found: &FileReport) {
    let (name, adoption) = (file.file_name(), found.summary.adoption);
    let [of_definite, of_reachable] = adoption.portions().map(share);
    document.heading(format!("States of {name}"));
    if adoption.definite == 0 {
        document.say("No domain has a definite answer for it, so no share can be given.");
    } else {
        document.say(format!(
        "Present on {}: {of_definite} of the {} with a definite answer, and {of_reachable} of the {} that were reachable.",
        count(adoption.present, "domain"), grouped(adoption.definite), grouped(adoption.reachable)
    ));
    }
    if adoption.present > 0 {
        document.say(format!(
            "Between them they have {}.{}",
            count(found.distinct_files, "distinct file"),
            off_site(found)
        ));
    }
    let shares = found.shares.iter();
    let part = |(&state, portion): (&State, &CountAndShare)| Part {
        label: state.to_string(),
        fraction: portion.fraction.unwrap_or(0.0),
        tone: tone(state),
    };
    document.add(Block::Stack(shares.clone().map(part).collect()));
    let rows =
        shares.map(|(&state, &it)| row![state.to_string(), meaning(state), it.count, share(it)]);
    document.grid(&["State", "Meaning", "Domains", "Of probed"], rows);
    let row = |ReasonCount { state, reason, portion }: &ReasonCount| match state {
        State::Present => counted(format!("a real {name}"), *portion, tone(*state)),
        _ => counted(format!("{state}: {reason}"), *portion, tone(*state)),
    };
    if found.status_200 > 0 {
        let answers = count(found.status_200, "answer");
        document.subheading(format!("What the {answers} with status 200 really were"));
        let rows = found.status_200_were.iter().map(row);
        document.long_grid(REASONS_SHOWN, &["The body", "Answers", "Of the 200s"], rows);
    }
    let reasons =
        Vec::from_iter(found.reasons.iter().filter(|cause| cause.state != State::Present).map(row));
    if !reasons.is_empty() {
        document.subheading("Reasons for the other states");
        document.long_grid(REASONS_SHOWN, &["Reason", "Domains", "Of probed"], reasons);
    }
}

fn off_site(found: &FileReport) -> String {
    let hosts = found
        .off_site_hosts
        .iter()
        .take(3)
        .map(|it| format!("{} ({})", it.host, grouped(it.domains)));
    let (hosts, adoption) = (join_some(&Vec::from_iter(hosts), 3), found.summary.adoption);
    if hosts.is_empty() {
        return String::new();
    }
    format!(
        " For {}, the file came from another site, most often {hosts}. Without the domains that another site answered for, it is present on {} of {}.",
        count(found.off_site.count, "domain"),
        share(adoption.own_site_portion()),
        grouped(adoption.own_site_definite)
    )
}

pub(super) fn add_slices(document: &mut Document, report: &Report) {
    let headings = |name| [name, "Probed", ADOPTION_HEADINGS[0], ADOPTION_HEADINGS[1]];
    let of_llms = |name, slice: &Slice| adoption_row(name, slice.probed, slice.llms.adoption);
    let of_robots =
        |band: &Slice| adoption_row(ranks(&band.name), band.probed, band.robots.adoption);
    document.heading("By rank and TLD");
    document.subheading("Adoption of llms.txt");
    document.grid(&headings("Ranks"), report.bands.iter().map(|it| of_llms(ranks(&it.name), it)));
    let tlds = report.tlds.iter().map(|tld| of_llms(tld.name.clone(), tld));
    document.long_grid(TLDS_SHOWN, &headings("TLD"), tlds);
    document.subheading("Adoption of robots.txt");
    document.grid(&headings("Ranks"), report.bands.iter().map(of_robots));
    if !report.controls.is_empty() {
        document.subheading("llms.txt in the control groups, which are counted apart");
        let groups = report.controls.iter().map(|group| (&*group.name, group.llms.states));
        summary::add_state_counts(document, "Group", groups);
    }
}

pub(super) fn add_authors(document: &mut Document, report: &Report) {
    let (authors, adoption) = (&report.authors, report.files[&File::Llms].summary.adoption);
    document.heading("Who wrote the files");
    if adoption.present == 0 {
        return document.say("No llms.txt was found.");
    }
    document.say(format!(
        "A headline can be one vendor's rollout. Without a vendor, its files count as absent. \
        Parked domains leave both sides of the fraction; {} were seen.",
        grouped(authors.parked_domains)
    ));
    let largest = authors.largest.as_ref();
    let variants = [
        Some(("all files".to_owned(), adoption)),
        largest.map(|name| {
            let guessed = if is_guessed(name) { " (guessed)" } else { "" };
            (format!("without {name}{guessed}, the largest"), authors.without_largest)
        }),
        Some(("without parked domains".to_owned(), authors.without_parked)),
        largest.map(|_| ("without either".to_owned(), authors.without_either)),
    ];
    let rows = variants.into_iter().flatten().map(|(name, it)| adoption_row(name, it.present, it));
    document.grid(&["Adoption", "Files", ADOPTION_HEADINGS[0], ADOPTION_HEADINGS[1]], rows);

    document.subheading("By generator");
    let mut rows = vec![counted("no known mark", authors.no_known_generator, Tone::Grey)];
    rows.extend(
        (authors.aliases.count > 0)
            .then(|| counted("aliases of a file counted already", authors.aliases, Tone::Grey)),
    );
    rows.extend(
        authors.generators.iter().map(|it| counted(generator(&it.kind), it.portion, Tone::Blue)),
    );
    document.long_grid(GENERATORS_SHOWN, &["Generator", "Files", "Of the files"], rows);
    if authors.generators.iter().any(|it| it.guessed) {
        document.say("A guessed generator leaves no signature. A file of the same shape may be written by hand.");
    }

    document.subheading("By clusters of near-identical files");
    if authors.clusters.is_empty() {
        return document.say("No three files are nearly the same.");
    }
    let name = |cluster: &Cluster| {
        format!(
            "{} ({})",
            cluster.name,
            cluster.kind.as_deref().map_or("unknown generator".to_owned(), generator)
        )
    };
    let rows = authors.clusters.iter().map(|it| counted(name(it), it.portion, Tone::Blue));
    document.long_grid(CLUSTERS_SHOWN, &["Cluster", "Files", "Of the files"], rows);
    for cluster in authors.clusters.iter().filter(|it| it.kind.is_none()).take(CLUSTERS_QUOTED) {
        let caption = format!("{}, as on {}", name(cluster), cluster.examples.join(", "));
        document.add(Block::Quote { caption, text: cluster.excerpt.clone() });
    }
}

fn generator(kind: &str) -> String {
    format!("{kind}{}", if is_guessed(kind) { ", guessed from shape" } else { "" })
}

/// Formats a rank band, as in `1,001 to 10,000` for `1001-10000`.
pub(super) fn ranks(band: &str) -> String {
    let bounds = Vec::from_iter(band.split('-').filter_map(|rank| rank.parse().ok()).map(grouped));
    match &bounds[..] {
        [first, last] => format!("{first} to {last}"),
        [first] => format!("{first} and on"),
        _ => band.to_owned(),
    }
}

fn meaning(state: State) -> &'static str {
    match state {
        State::Present => "the body is the file",
        State::Absent => "not found, or not the file",
        State::Blocked => "unknown: we were refused",
        State::Error => "unknown: the request failed",
        State::Skipped => "unknown: we did not ask",
        State::Unreachable => "unknown: no response at all",
    }
}

fn tone(state: State) -> Tone {
    match state {
        State::Present => Tone::Blue,
        State::Absent => Tone::Grey,
        State::Blocked => Tone::Orange,
        State::Error => Tone::Red,
        State::Skipped => Tone::Purple,
        State::Unreachable => Tone::Pale,
    }
}
