use super::*;

const OPEN: &str = "User-agent: *\nDisallow: /tmp/\n";
const LINK: &str = "https://site.test/a.md";

/// A site that serves both files, and whose links all work.
fn healthy() -> Snapshot {
    let mut snapshot = Snapshot {
        robots_txt: Some(OPEN.to_owned()),
        unconfirmed_links: Some(Default::default()),
        ..Snapshot::default()
    };
    [Kind::Site, Kind::Robots, Kind::Llms]
        .into_iter()
        .for_each(|kind| snapshot.set(kind, "", None));
    snapshot
}

/// The healthy site, with one fault.
fn with(kind: Kind, name: &str, class: &str) -> Snapshot {
    let mut snapshot = healthy();
    snapshot.robots_txt.take_if(|_| kind == Kind::Robots);
    snapshot.unconfirmed_links.take_if(|_| kind == Kind::Llms);
    snapshot.set(kind, name, Some(Fault::new(class, class)));
    snapshot
}

/// The changes of each round, as `transition: message`.
fn alerts<const N: usize>(rounds: [Snapshot; N]) -> [String; N] {
    let (mut known, registry) = (KnownState::default(), Registry::builtin());
    rounds.map(|snapshot| {
        let changes = known.changes(&snapshot, &registry);
        known.update(&snapshot, &[]);
        Vec::from_iter(changes.iter().map(|it| format!("{}: {}", it.transition, it.message)))
            .join("; ")
    })
}

#[test]
fn an_outage_raises_one_alert_and_one_recovery() {
    let down = || with(Kind::Robots, "", "unreachable");
    assert_eq!(
        alerts([healthy(), down(), down(), healthy(), healthy()]),
        ["", "problem: unreachable", "", "recovery: robots.txt is served again", ""]
    );
}

#[test]
fn a_problem_of_another_class_is_a_new_alert() {
    let robots = |class| with(Kind::Robots, "", class);
    assert_eq!(
        alerts([robots("unreachable"), robots(Fault::CHALLENGE)]),
        ["problem: unreachable", "problem: challenge"]
    );
}

#[test]
fn a_missing_file_is_a_problem_only_if_it_was_once_served() {
    let gone = |kind| with(kind, "", Fault::GONE);
    assert_eq!(
        alerts([gone(Kind::Llms), healthy(), gone(Kind::Llms)]),
        ["", "change: llms.txt appeared", "problem: gone"]
    );
    assert_eq!(alerts([gone(Kind::Robots), gone(Kind::Robots)]), ["", ""]);
    assert_eq!(alerts([healthy(), gone(Kind::Robots)]), ["", "problem: gone"]);
}

#[test]
fn a_policy_changes_by_its_effect_and_also_across_an_outage() {
    let serving = |text: String| Snapshot { robots_txt: Some(text), ..healthy() };
    let commented = serving(format!("# Built today\n{OPEN}"));
    let closed = serving(format!("User-agent: GPTBot\nDisallow: /\n{OPEN}"));
    let [_, comment, _, after_outage] =
        alerts([healthy(), commented, with(Kind::Robots, "", "unreachable"), closed]);
    assert_eq!(comment, "");
    assert!(after_outage.ends_with("change: the policy changed: GPTBot: allowed to blocked at /"));
}

#[test]
fn a_link_that_was_broken_at_the_start_raises_no_alert_until_it_recovers() {
    let broken = || with(Kind::Link, LINK, "broken");
    let recovery = format!("recovery: {LINK} is no longer a broken link");
    assert_eq!(
        alerts([broken(), broken(), healthy(), broken()]),
        ["", "", &recovery, "problem: broken"]
    );
}

#[test]
fn a_broken_link_does_not_recover_while_it_cannot_be_checked() {
    let unclear = Snapshot { unconfirmed_links: Some([LINK.to_owned()].into()), ..healthy() };
    let no_llms_txt = with(Kind::Llms, "", Fault::GONE);
    assert_eq!(
        alerts([healthy(), with(Kind::Link, LINK, "broken"), unclear, no_llms_txt]),
        ["", "problem: broken", "", "problem: gone"]
    );
}

#[test]
fn an_unconfirmed_change_is_not_remembered() {
    let (mut known, registry) = (KnownState::default(), Registry::builtin());
    known.update(&healthy(), &[]);
    let before = known.clone();
    let mut flicker = with(Kind::Link, LINK, "broken");
    flicker.robots_txt = Some("User-agent: *\nDisallow: /".to_owned());
    let changes = known.changes(&flicker, &registry);
    known.update(&flicker, &changes);
    assert_eq!((changes.len(), known), (2, before));
}

#[test]
fn losing_most_links_of_llms_txt_raises_one_alert() {
    let links = |number| Snapshot { llms_links: Some(number), ..healthy() };
    assert_eq!(
        alerts([healthy(), links(100), links(50), links(3), links(3), links(1), links(90)]),
        ["", "", "", "change: llms.txt lost most of its links: it has 3 of 50", "", "", ""]
    );
}
