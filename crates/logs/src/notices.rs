//! Builds the report's `second_look` list: notices such as a crawler that was refused robots.txt.

use gatepost_crawlers::{Crawler, Purpose};
use gatepost_text::count;

use crate::counts::{CrawlerCounts, TrafficCounts};
use crate::entry::TrackedFile;
use crate::report::{Notice, NoticeKind};

pub(crate) fn notices(traffic: &TrafficCounts, crawlers: &[&Crawler]) -> Vec<Notice> {
    let mut notices = Vec::new();
    let read_robots =
        |counts: &CrawlerCounts| counts.files[TrackedFile::Robots as usize].total() > 0;
    for (&index, counts) in &traffic.crawlers {
        let Crawler { token, operator, purpose, obeys, .. } = crawlers[index];
        let mut add = |kind, what: String| {
            let message = format!("{} {what}", &**token);
            notices.push(Notice { kind, token: token.to_string(), message });
        };
        for file in TrackedFile::ALL {
            let statuses = &counts.files[file as usize];
            let refusals = statuses.refusals();
            if refusals.total() > 0 {
                let is_outage = refusals.0.keys().any(|&status| status >= 500 || status == 429);
                let stops = file == TrackedFile::Robots && is_outage;
                let effect = if stops { ", which stops a compliant crawler" } else { "" };
                let requests = count(statuses.total(), "request");
                add(
                    NoticeKind::FileRefused,
                    format!("got {refusals} in {requests} for {file}{effect}"),
                );
            }
            if let as_html @ 1.. = counts.files_as_html[file as usize] {
                let what =
                    format!("got HTML with a 200 in {} for {file}", count(as_html, "request"));
                add(NoticeKind::FileIsHtml, what + ": a challenge or a catch-all, perhaps");
            }
        }
        let requests = count(counts.statuses.total(), "request");
        if *purpose == Purpose::ControlToken {
            let what = format!("is a name for robots.txt alone, which {operator} never sends");
            add(NoticeKind::ControlToken, format!("{what}; somebody borrowed it for {requests}"));
        } else if !read_robots(counts) && counts.without_path < counts.statuses.total() {
            let mut readers = traffic.crawlers.iter().filter(|(_, counts)| read_robots(counts));
            let sibling = readers.find(|&(&other, _)| crawlers[other].operator == *operator);
            let reason = match (obeys.reservation(), sibling) {
                (Some(reservation), _) => format!("; {reservation}"),
                (_, Some((&other, _))) => format!("; {operator}'s {} did", &*crawlers[other].token),
                (None, None) => String::new(),
            };
            let what = format!("made {requests} and never fetched robots.txt{reason}");
            add(NoticeKind::NoRobotsFetch, what);
        }
    }
    notices.sort_by_key(|notice| notice.kind);
    notices
}
