//! What is worth a second look in the traffic, and how the policy was applied.

use gatepost_crawlers::{Crawler, Purpose};
use gatepost_text::count;
use serde::Serialize;

use crate::Policy;
use crate::entry::Resource;
use crate::reading::Doubts;
use crate::tally::{CrawlerTally, Tally};

#[derive(Debug, Serialize)]
pub struct Notice {
    pub kind: Kind,
    pub token: String,
    pub message: String,
}

/// The gravest first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    FileRefused,
    FileIsHtml,
    ControlToken,
    NoRobotsFetch,
}

pub(crate) fn second_look(tally: &Tally, crawlers: &[&Crawler]) -> Vec<Notice> {
    let mut notices = Vec::new();
    let read_robots = |counts: &CrawlerTally| counts.files[Resource::Robots as usize].total() > 0;
    for (&nth, counts) in &tally.crawlers {
        let Crawler { token, operator, .. } = crawlers[nth];
        let mut add = |kind, what: String| {
            notices.push(Notice {
                kind,
                token: token.to_string(),
                message: format!("{} {what}", &**token),
            })
        };
        for (resource, (statuses, as_html)) in
            Resource::ALL.into_iter().zip(counts.files.iter().zip(counts.files_as_html))
        {
            let refusals = statuses.refusals();
            if refusals.total() > 0 {
                let stops = resource == Resource::Robots
                    && refusals.0.keys().any(|&status| status >= 500 || status == 429);
                let effect = if stops { ", which stops a compliant crawler" } else { "" };
                add(
                    Kind::FileRefused,
                    format!(
                        "got {refusals} in {} for {resource}{effect}",
                        count(statuses.total(), "request")
                    ),
                );
            }
            if as_html > 0 {
                add(
                    Kind::FileIsHtml,
                    format!(
                        "got HTML with a 200 in {} for {resource}: a challenge or a catch-all, perhaps",
                        count(as_html, "request")
                    ),
                );
            }
        }
        let requests = count(counts.statuses.total(), "request");
        if crawlers[nth].purpose == Purpose::ControlToken {
            add(
                Kind::ControlToken,
                format!(
                    "is a name for robots.txt alone, which {operator} never sends; somebody borrowed it for {requests}"
                ),
            );
        } else if !read_robots(counts) {
            let sibling = tally.crawlers.iter().find(|&(&other, counts)| {
                crawlers[other].operator == *operator && read_robots(counts)
            });
            let shared =
                sibling.map(|(&other, _)| format!("{operator}'s {} did", &*crawlers[other].token));
            let excuse = crawlers[nth]
                .obeys
                .reservation()
                .map(str::to_owned)
                .or(shared)
                .map(|excuse| format!("; {excuse}"));
            add(
                Kind::NoRobotsFetch,
                format!(
                    "made {requests} and never fetched robots.txt{}",
                    excuse.unwrap_or_default()
                ),
            );
        }
    }
    notices.sort_by_key(|notice| notice.kind);
    notices
}

pub(crate) fn scope_of(policy: &Policy, doubts: &Doubts) -> String {
    match policy.judged_from() {
        Some(from) => format!(
            "Requests are judged from {from}, since crawlers may keep the old file for a day. That leaves out {} of crawlers.",
            count(doubts.before_policy, "earlier request")
        ),
        None => "The whole log is judged by today's file, which may not be the one that crawlers saw; --policy-since says when it was published.".to_owned(),
    }
}
