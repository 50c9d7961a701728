//! Works out from its headings what each column of a table of labels holds.

use gatepost_files::{Input, NumberedLine};
use gatepost_text::join_some;

use crate::error::ListError;
use crate::list::{DOMAIN_HEADINGS, HEADER_WITHIN, Splitter, column_headed};
use crate::model::File;

/// The census field for which a label gives the expected value.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(super) enum LabelledField {
    State(File),
    Kind(File),
    /// The stance on the crawler with this token, spelt as the census spells it.
    Stance(String),
}

impl LabelledField {
    /// Returns the name of the matching column in `census export`.
    pub(super) fn name(&self) -> String {
        match self {
            Self::State(file) => format!("{}_state", <&str>::from(file)),
            Self::Kind(file) => format!("{}_kind", <&str>::from(file)),
            Self::Stance(token) => format!("stance_{token}"),
        }
    }
}

pub(super) struct Columns {
    pub splitter: Splitter,
    pub header: NumberedLine,
    pub domain: usize,
    fields: Vec<(usize, LabelledField)>,
    /// If the table has a row for each crawler, the columns of the token and of the access.
    long_form: Option<(usize, usize)>,
    tokens: Vec<String>,
    pub ignored: Vec<String>,
}

impl Columns {
    /// Finds the header. A column called just `state` or `kind` is about the `default` file.
    pub(super) fn find(
        input: &Input,
        lines: &[NumberedLine],
        tokens: Vec<String>,
        default: File,
    ) -> Result<Self, ListError> {
        let readings = lines.iter().take(HEADER_WITHIN).flat_map(|line| {
            Splitter::SEPARATORS.map(|separator| {
                let mut splitter = Splitter::new(separator);
                let headings = splitter.split(&line.1);
                let domain = column_headed(&headings, DOMAIN_HEADINGS)?;
                Some(Self::headed(splitter, line, domain, &headings, &tokens, default))
            })
        });
        // `max_by_key` takes the last of equals, so reversing makes the first one win.
        match readings.flatten().rev().max_by_key(Self::count) {
            None => Err(ListError::NoHeader(input.clone())),
            Some(columns) if columns.count() == 0 => {
                let found = [&["the domain".to_owned()], &columns.ignored[..]].concat();
                Err(ListError::NoLabels { input: input.clone(), found: join_some(&found, 6) })
            }
            Some(columns) => Ok(Self { tokens, ..columns }),
        }
    }

    fn headed(
        splitter: Splitter,
        header: &NumberedLine,
        domain: usize,
        headings: &[String],
        tokens: &[String],
        default: File,
    ) -> Self {
        let long_form = column_headed(headings, "crawler token agent useragent bot")
            .zip(column_headed(headings, "access stance allowed canfetch"));
        let is_taken = |column| {
            column == domain
                || long_form.is_some_and(|(token, access)| column == token || column == access)
        };
        let (mut fields, mut ignored) = (Vec::new(), Vec::new());
        let named = Vec::from_iter(headings.iter().map(|it| field_of(it, tokens, default)));
        for (column, heading) in headings.iter().enumerate().filter(|&(nth, _)| !is_taken(nth)) {
            // "status" means the state, unless there is a state column too: then it is HTTP's.
            let renamed = heading.to_lowercase().replace("status", "state");
            let as_state =
                || Some(field_of(&renamed, tokens, default)).filter(|it| !named.contains(it))?;
            match named[column].clone().or_else(as_state) {
                Some(field) => fields.push((column, field)),
                None => ignored.extend(Some(heading.clone()).filter(|heading| !heading.is_empty())),
            }
        }
        let header = header.clone();
        Self { splitter, header, domain, fields, long_form, tokens: Vec::new(), ignored }
    }

    fn count(&self) -> usize {
        self.fields.len() + usize::from(self.long_form.is_some())
    }

    /// Returns the crawler that the row is about, if the table has a row for each.
    pub(super) fn crawler(&self, row: &[String]) -> Option<String> {
        row.get(self.long_form?.0).map(|token| normalised(token))
    }

    /// Returns each non-empty label with its field, or with the token of an unknown crawler.
    pub(super) fn labels<'r>(
        &self,
        row: &'r [String],
    ) -> Vec<(Result<LabelledField, &'r str>, &'r str)> {
        let cell =
            |column: usize| row.get(column).map(String::as_str).filter(|cell| !cell.is_empty());
        let wide = self.fields.iter().filter_map(|(nth, it)| Some((Ok(it.clone()), cell(*nth)?)));
        let long = self.long_form.and_then(|(token, access)| {
            let token = cell(token)?;
            Some((stance_of(&normalised(token), &self.tokens).ok_or(token), cell(access)?))
        });
        wide.chain(long).collect()
    }
}

fn field_of(heading: &str, tokens: &[String], default: File) -> Option<LabelledField> {
    let heading = normalised(heading);
    let files = [("robots", File::Robots), ("llmsfull", File::LlmsFull), ("llms", File::Llms)];
    let of_file = |(prefix, file): (&str, File)| match heading
        .trim_start_matches("has")
        .strip_prefix(prefix)?
        .trim_start_matches("txt")
    {
        "state" => Some(LabelledField::State(file)),
        "" if !prefix.is_empty() => Some(LabelledField::State(file)),
        "kind" | "generator" => Some(LabelledField::Kind(file)),
        _ => None,
    };
    let token = heading.trim_start_matches("stances").trim_start_matches("stance");
    let token = token.trim_end_matches("access");
    files.into_iter().chain([("", default)]).find_map(of_file).or_else(|| stance_of(token, tokens))
}

fn stance_of(normalised_token: &str, tokens: &[String]) -> Option<LabelledField> {
    tokens
        .iter()
        .find(|token| normalised(token) == normalised_token)
        .cloned()
        .map(LabelledField::Stance)
}

/// Makes `LLMS state`, `llms_state` and `llms.state` the same heading.
fn normalised(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
