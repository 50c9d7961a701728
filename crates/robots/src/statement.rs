//! One statement of usage preferences, and how `Content-Usage` and `Content-Signal` are parsed.

use std::fmt;

use sfv::{Dictionary, ListEntry, Parser};

use crate::{Key, Record, Rule, TRAINING_OPT_OUT};

/// The draft that the labels come from. It keeps changing, so store this beside any preference.
pub const USAGE_VOCABULARY: &str = "draft-ietf-aipref-vocab-08";

/// Labels of earlier drafts, which say nothing under the current one.
const RETIRED_LABELS: [&str; 8] =
    ["ai", "ai-output", "all", "bots", "genai", "inference", "tdm", "train-genai"];

/// Something that a site's content may be used for. No use implies another.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum Use {
    /// Training a generative model.
    TrainAi,
    /// Input to a generative model that its user did not supply, as in retrieval.
    AiUse,
    /// Selecting and linking to content, with excerpts but no generated summaries.
    Search,
}

impl Use {
    /// Every use.
    pub const ALL: &'static [Self] = &[Self::TrainAi, Self::AiUse, Self::Search];

    /// `train-ai`, `ai-use` or `search`.
    pub fn label(self) -> &'static str {
        self.label_in(UsageField::ContentUsage)
    }

    /// The label in one field: Content-Signal says `ai-train` and `ai-input`.
    pub fn label_in(self, field: UsageField) -> &'static str {
        match (self, field) {
            (Self::TrainAi, UsageField::ContentSignal) => "ai-train",
            (Self::TrainAi, _) => "train-ai",
            (Self::AiUse, UsageField::ContentSignal) => "ai-input",
            (Self::AiUse, _) => "ai-use",
            (Self::Search, _) => "search",
        }
    }

    fn labelled(label: &str, field: UsageField) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.label_in(field) == label)
    }
}

impl fmt::Display for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.label())
    }
}

/// A site's preference for one use. When statements disagree, the greatest value wins, so any "no" prevails.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Preference {
    /// The site has not said. This is neither permission nor refusal.
    #[default]
    Unknown,
    /// `y` or `yes`.
    Allow,
    /// `n` or `no`.
    Disallow,
}

impl Preference {
    /// `unknown`, `allow` or `disallow`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Allow => "allow",
            Self::Disallow => "disallow",
        }
    }
}

impl fmt::Display for Preference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The robots.txt key, response header or group that carries a statement.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
#[non_exhaustive]
pub enum UsageField {
    /// From the IETF AI Preferences drafts: `train-ai=n, search=y`.
    ContentUsage,
    /// From Cloudflare's Content Signals: `ai-train=no, search=yes`.
    ContentSignal,
    /// A rule in the group of [`TRAINING_OPT_OUT`], which speaks of training alone: `Disallow: /`.
    TrainingOptOut,
}

impl UsageField {
    /// The fields that are a robots.txt key and a header, and have labels.
    pub(crate) const LABELLED: [Self; 2] = [Self::ContentUsage, Self::ContentSignal];

    /// `Content-Usage`, `Content-Signal` or `__usage_ai-training`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ContentUsage => "Content-Usage",
            Self::ContentSignal => "Content-Signal",
            Self::TrainingOptOut => TRAINING_OPT_OUT,
        }
    }

    pub(crate) fn of(key: Key) -> Option<Self> {
        match key {
            Key::ContentUsage => Some(Self::ContentUsage),
            Key::ContentSignal => Some(Self::ContentSignal),
            _ => None,
        }
    }
}

/// A part of a statement that does not say what its author probably meant.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum UsageProblem {
    /// It does not parse. A `Content-Usage` then says nothing at all.
    Malformed,
    /// A label of an earlier draft.
    RetiredLabel(String),
    /// The label that the other field has for this use, such as `ai-train` in a `Content-Usage`.
    ForeignLabel(Use),
    /// A label that no draft has defined.
    UnknownLabel(String),
    /// This use's value is not one of the field's two words.
    InvalidValue(Use),
    /// This use follows a `;`, which makes it a parameter of the label before it.
    AfterSemicolon(Use),
    /// This use's "no" is lost, since a later member of the same statement says "yes".
    Overridden(Use),
    /// A comma follows the path, and so is part of it.
    CommaInPath,
}

/// A `Content-Usage` or `Content-Signal`, from a line of robots.txt or from a header, or a rule of
/// the training opt-out.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Statement {
    /// What carries the statement.
    pub field: UsageField,
    /// Its line in robots.txt, or `None` for a header.
    pub line: Option<usize>,
    /// The pattern that limits it to some paths, as written.
    pub path: Option<String>,
    /// The preferences as written, or the opt-out's whole rule.
    pub text: String,
    /// The mistakes found in `text`.
    pub problems: Vec<UsageProblem>,
    preferences: [Preference; Use::ALL.len()],
}

impl Statement {
    fn empty(field: UsageField, text: String) -> Self {
        let (problems, preferences) = Default::default();
        Self { field, line: None, path: None, text, problems, preferences }
    }

    pub(crate) fn parse(field: UsageField, text: &str) -> Self {
        let mut statement = Self::empty(field, text.to_owned());
        match field {
            UsageField::ContentSignal => statement.read_signals(text),
            _ => statement.read_dictionary(text),
        }
        statement
    }

    pub(crate) fn of_opt_out_rule(rule: Rule<'_>) -> Self {
        let mut statement = Self::empty(UsageField::TrainingOptOut, rule.to_string());
        statement.preferences[Use::TrainAi as usize] =
            if rule.allows() { Preference::Allow } else { Preference::Disallow };
        Self { line: Some(rule.line()), path: Some(rule.pattern().to_owned()), ..statement }
    }

    /// What this statement alone says of a use.
    pub fn preference(&self, kind: Use) -> Preference {
        self.preferences[kind as usize]
    }

    /// An RFC 9651 Dictionary: case matters, and the last of a repeated label wins.
    fn read_dictionary(&mut self, text: &str) {
        let Ok(dictionary) = Parser::new(text).parse::<Dictionary>() else {
            return self.problems.push(UsageProblem::Malformed);
        };
        for (label, entry) in &dictionary {
            let (value, parameters) = match entry {
                ListEntry::Item(it) => {
                    (it.bare_item.as_token().map_or("", |it| it.as_str()), &it.params)
                }
                ListEntry::InnerList(list) => ("", &list.params),
            };
            self.read_member(label.as_str(), value, ["y", "n"]);
            let misplaced =
                parameters.keys().filter_map(|name| Use::labelled(name.as_str(), self.field));
            self.problems.extend(misplaced.map(UsageProblem::AfterSemicolon));
        }
        let refused = text.split(',').filter_map(|member| member.trim().strip_suffix("=n"));
        let refused = refused.filter_map(|label| Use::labelled(label, self.field));
        let lost = refused.filter(|&kind| self.preferences[kind as usize] == Preference::Allow);
        self.problems.extend(lost.take(1).map(UsageProblem::Overridden));
    }

    /// Content-Signal has no grammar, so anything with a clear meaning is accepted.
    fn read_signals(&mut self, text: &str) {
        let pairs =
            text.to_ascii_lowercase().split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let mut is_malformed = false;
        for member in pairs.split([',', ';', ' ', '\t']).filter(|member| !member.is_empty()) {
            match member.split_once('=') {
                // Cloudflare's trial key, which says how much may be kept and not whether.
                Some(("use", _)) => {}
                Some((label, value)) => self.read_member(label, value, ["yes", "no"]),
                None if std::mem::replace(&mut is_malformed, true) => {}
                None => self.problems.push(UsageProblem::Malformed),
            }
        }
    }

    fn read_member(&mut self, label: &str, value: &str, [yes, no]: [&str; 2]) {
        let in_any_field =
            || UsageField::LABELLED.into_iter().find_map(|it| Use::labelled(label, it));
        let problem = match Use::labelled(label, self.field) {
            Some(kind) if value == yes || value == no => {
                let preference =
                    if value == yes { Preference::Allow } else { Preference::Disallow };
                self.preferences[kind as usize] = preference.max(self.preference(kind));
                return;
            }
            Some(kind) => UsageProblem::InvalidValue(kind),
            None if let Some(kind) = in_any_field() => UsageProblem::ForeignLabel(kind),
            None if RETIRED_LABELS.contains(&label) => UsageProblem::RetiredLabel(label.to_owned()),
            None => UsageProblem::UnknownLabel(label.to_owned()),
        };
        self.problems.push(problem);
    }
}

/// Displays where the statement comes from, such as `Content-Signal on line 3` or `the Content-Usage header`.
impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{} on line {line}", self.field.name()),
            None => write!(f, "the {} header", self.field.name()),
        }
    }
}

impl<'r> Record<'r> {
    /// The statement that this record makes, if it is a `Content-Usage` or a `Content-Signal`.
    pub fn statement(&self) -> Option<Statement> {
        let field = UsageField::of(self.key())?;
        let (path, text) = self.path_and_preferences();
        let path = (!path.is_empty()).then(|| String::from_utf8_lossy(path).into_owned());
        let mut statement = Statement::parse(field, &String::from_utf8_lossy(text));
        let has_comma = path.as_ref().is_some_and(|path| path.ends_with(','));
        statement.problems.extend(has_comma.then_some(UsageProblem::CommaInPath));
        Some(Statement { line: Some(self.line()), path, ..statement })
    }

    /// The path is empty unless the value starts with a slash.
    pub(crate) fn path_and_preferences(&self) -> (&'r [u8], &'r [u8]) {
        let value = self.value_bytes();
        let first_word = value.iter().take_while(|byte| !matches!(byte, b' ' | b'\t'));
        let path_len = if value.starts_with(b"/") { first_word.count() } else { 0 };
        (&value[..path_len], value[path_len..].trim_ascii_start())
    }
}
