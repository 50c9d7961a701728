//! Renders an abnormal window of a census, with the recheck that mends it.

use gatepost_census::PassKind;
use gatepost_census::report::{Anomaly, AnomalyStatus, FailureClass, Sign};
use gatepost_text::{count, join_some};

use crate::render::document::{Block, Document, percent};

pub(super) fn add_unmended(document: &mut Document, anomalies: &[Anomaly]) {
    anomalies.iter().filter(|it| it.recheck.is_some()).for_each(|it| add_anomaly(document, it));
}

pub(super) fn add_anomaly(document: &mut Document, anomaly: &Anomaly) {
    let place = match (anomaly.since.zip(anomaly.until), &anomaly.worker) {
        (Some((since, until)), _) => {
            format!("From {} to {} UTC", since.to_the_second(), until.to_the_second())
        }
        (None, worker) => format!("On worker {}", worker.as_deref().unwrap_or_default()),
    };
    let text = match anomaly.sign {
        Sign::Failures(class) => of_failures(anomaly, class),
        Sign::Burst(_) => of_burst(anomaly),
    };
    let is_mended = anomaly.status == AnomalyStatus::Resolved;
    document
        .add(if is_mended { Block::Paragraph } else { Block::Warning }(format!("{place}, {text}")));
    anomaly.recheck.iter().for_each(|command| document.add(Block::Command(command.clone())));
}

fn of_failures(anomaly: &Anomaly, class: FailureClass) -> String {
    let [share, baseline, now] =
        [anomaly.share, anomaly.usual_share, anomaly.share_now].map(percent);
    let found = format!(
        "{} left {share} of {} unknown, against {baseline} in the rest of the run.",
        class.describe(),
        count(anomaly.rate.domains, "domain")
    );
    match anomaly.status {
        AnomalyStatus::Open => format!("{found} This probes them again:"),
        AnomalyStatus::Persists => format!(
            "{found} After a recheck {now} are still unknown, so it is the sites' own doing, or our fault lasted. This probes them again:"
        ),
        AnomalyStatus::Resolved => format!(
            "{found} That is mended: after a recheck {now} are unknown, about what the rest of the run would lead one to expect."
        ),
    }
}

fn of_burst(anomaly: &Anomaly) -> String {
    let found = format!(
        "{} of the {} answered {}, against {} in the rest of the run, and none had either file. A Wi-Fi portal or a filtering proxy does that.",
        count(anomaly.rate.failed, "domain"),
        anomaly.pass,
        join_some(&anomaly.shared, 4),
        percent(anomaly.usual_share),
    );
    let effect = if anomaly.pass == PassKind::Run {
        "Any later answer replaces these."
    } else {
        "These answers replace nothing."
    };
    match anomaly.status {
        AnomalyStatus::Open => format!(
            "{found} {effect} Check your network, and then run this with your network flags:"
        ),
        AnomalyStatus::Persists => format!(
            "{found} A recheck was answered in the same way. If that is the sites' own doing, add --trust-bursts to this:"
        ),
        AnomalyStatus::Resolved => format!("{found} That is mended: each has a later answer."),
    }
}
