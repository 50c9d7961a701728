//! Selects domains by the result for one of their files.

use gatepost_evidence::State;
use serde::{Deserialize, Serialize};

use super::file::File;
use super::history::{History, StoredObservation};
use super::time::Time;

/// A domain must match every field that is set. States, reasons and kinds are the current ones.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Filter {
    pub file: File,
    pub states: Vec<State>,
    pub reasons: Vec<String>,
    pub kinds: Vec<String>,
    /// Matches only files that are present although their control request failed.
    pub uncontrolled: bool,
    /// `since`, `until` and `workers` may match any probe, so that a recheck can be repeated.
    pub since: Option<Time>,
    pub until: Option<Time>,
    pub workers: Vec<String>,
}

impl Filter {
    pub(crate) fn matches(&self, history: &History) -> bool {
        let Some(current) = history.current(self.file) else { return false };
        let verdict = &current.result.verdict;
        let is_in_window = |observation: &StoredObservation| {
            self.since.is_none_or(|since| since <= observation.probed_at)
                && self.until.is_none_or(|until| observation.probed_at < until)
                && allows(&self.workers, Some(&observation.worker))
        };
        allows(&self.states, Some(&verdict.state))
            && allows(&self.reasons, Some(&verdict.reason))
            && allows(&self.kinds, verdict.kind.as_ref())
            && (!self.uncontrolled || current.result.lacks_control())
            && history.counted_observations().any(is_in_window)
    }

    /// Sorts the lists, so that equal filters serialise the same.
    pub(crate) fn sorted(mut self) -> Self {
        self.states.sort();
        for words in [&mut self.reasons, &mut self.kinds, &mut self.workers] {
            words.sort();
        }
        self
    }

    /// Returns the command-line flags for this filter, quoted for a shell.
    pub fn flags(&self) -> String {
        let joined = |words: &[String]| Some(words.join(",")).filter(|_| !words.is_empty());
        let values = [
            ("file", (self.file != File::default()).then(|| <&str>::from(self.file).to_owned())),
            ("state", joined(&Vec::from_iter(self.states.iter().map(State::to_string)))),
            ("reason", joined(&self.reasons)),
            ("kind", joined(&self.kinds)),
            ("since", self.since.map(|time| time.to_string())),
            ("until", self.until.map(|time| time.to_string())),
            ("worker", joined(&self.workers)),
        ];
        let flag = |(name, value): (&str, Option<String>)| Some(flag(name, &value?));
        let switch = self.uncontrolled.then(|| "--uncontrolled".to_owned());
        Vec::from_iter(switch.into_iter().chain(values.into_iter().filter_map(flag))).join(" ")
    }
}

fn allows<T: PartialEq>(wanted: &[T], found: Option<&T>) -> bool {
    wanted.is_empty() || found.is_some_and(|found| wanted.contains(found))
}

/// Formats `--name value` so that it is safe to paste into a shell.
pub(crate) fn flag(name: &str, value: &str) -> String {
    let is_plain =
        value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b",-./:_".contains(&byte));
    let quoted = if is_plain { value.into() } else { shlex::try_quote(value).unwrap_or_default() };
    format!("--{name}{}{quoted}", if value.starts_with('-') { '=' } else { ' ' })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_one_word_of_a_command() {
        assert_eq!(flag("state", "error,skipped"), "--state error,skipped");
        assert_eq!(flag("db", "-a.db"), "--db=-a.db");
        for value in ["my run.db", "$(id);'`x`", "a\nb"] {
            assert_eq!(shlex::split(&flag("db", value)).unwrap(), ["--db", value]);
        }
    }
}
