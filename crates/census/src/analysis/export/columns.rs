//! Flattens a row into columns, for CSV and Parquet.

use std::borrow::Cow;

use gatepost_robots::Use;
use serde_json::Value;

use super::row::{FileRow, Row};
use crate::error::StoreResult;
use crate::model::{File, Time};
use crate::store::Census;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Type {
    Text,
    Integer,
    Number,
    Flag,
    Time,
}

/// One value. Its variant always matches the `Type` of its column.
pub(super) enum Cell<'r> {
    Text(Cow<'r, str>),
    Integer(i64),
    Number(f64),
    Flag(bool),
    Time(Time),
}

type ReadCell = Box<dyn for<'r> Fn(&'r Row<'_>) -> Option<Cell<'r>>>;
type ReadField = for<'r> fn(&'r FileRow<'_>) -> Option<Cell<'r>>;

pub(super) struct Column {
    pub name: String,
    pub kind: Type,
    pub read: ReadCell,
}

#[derive(Default)]
pub(super) struct Columns(pub Vec<Column>);

const ROBOTS_DETAILS: &[(&str, Type)] =
    &[("size", Type::Integer), ("som/endpoint", Type::Text), ("som/format", Type::Text)];
const LLMS_DETAILS: &[(&str, Type)] = &[
    ("size", Type::Integer),
    ("title", Type::Text),
    ("links", Type::Integer),
    ("tokens", Type::Integer),
    ("grade", Type::Text),
    ("whole", Type::Flag),
    ("controlled", Type::Flag),
];

impl Columns {
    pub(super) fn of(census: &Census, tokens: &[String], has_bodies: bool) -> StoreResult<Self> {
        let mut columns = Self::default();
        columns.add("domain", Type::Text, |row| text(row.domain));
        columns.add("rank", Type::Integer, |row| Some(Cell::Integer(row.rank?.into())));
        columns.add("probed_at", Type::Time, |row| Some(Cell::Time(row.probed_at)));
        columns.add("origin", Type::Text, |row| text(row.origin?));
        for &file in File::asked(census.plan()?.full) {
            columns.add_file(file, has_bodies);
        }
        columns.add("listed", Type::Flag, |row| Some(Cell::Flag(row.listed)));
        columns.add("controls", Type::Text, |row| spaced(row.controls.iter()));
        columns.add("weight", Type::Number, |row| Some(Cell::Number(row.weight)));
        columns.add("worker", Type::Text, |row| text(row.worker));
        columns.add("analyser", Type::Integer, |row| Some(Cell::Integer(row.analyser.into())));
        columns.add("named", Type::Text, |row| {
            text(&row.stances.named).filter(|_| !row.stances.named.is_empty())
        });
        for (nth, token) in tokens.iter().enumerate() {
            columns.add(&format!("stance_{token}"), Type::Text, move |row| {
                text(row.stances.access[nth]?.into())
            });
        }
        // Programs may read columns by position, so those that are newer than the first release come last.
        for &file in File::asked(census.plan()?.full) {
            let mut add = |name, kind, read| columns.add_field(file, name, kind, read);
            add("off_site", Type::Flag, |file| Some(Cell::Flag(file.off_site)));
            add("address", Type::Text, |file| Some(Cell::Text(file.address?.to_string().into())));
            add("kind_guessed", Type::Flag, |file| Some(Cell::Flag(file.kind_guessed)));
            add("suspect", Type::Flag, |file| Some(Cell::Flag(file.suspect)));
        }
        columns.add_detail(File::Robots, "closes_root", Type::Flag);
        Ok(columns)
    }

    fn add_field(&mut self, file: File, name: &str, kind: Type, read: ReadField) {
        self.add(&format!("{}_{name}", <&str>::from(file)), kind, move |row| {
            read(row.files.get(&file)?)
        });
    }

    fn add_file(&mut self, file: File, has_bodies: bool) {
        let mut add = |name, kind, read| self.add_field(file, name, kind, read);
        add("state", Type::Text, |file| text(file.result.verdict.state.into()));
        add("reason", Type::Text, |file| text(&file.result.verdict.reason));
        add("kind", Type::Text, |file| text(file.result.verdict.kind.as_ref()?));
        add("status", Type::Integer, |file| Some(Cell::Integer(file.result.status?.into())));
        add("error", Type::Text, |file| text(file.result.error.as_ref()?));
        add("final_url", Type::Text, |file| text(file.result.final_url.as_ref()?));
        add("probed_at", Type::Time, |file| Some(Cell::Time(file.probed_at)));
        let is_robots = file == File::Robots;
        for (path, kind) in if is_robots { ROBOTS_DETAILS } else { LLMS_DETAILS } {
            self.add_detail(file, path, *kind);
        }
        for usage in Use::ALL.iter().filter(|_| is_robots) {
            self.add_detail(file, &format!("usage/{}", usage.label()), Type::Text);
        }
        if has_bodies {
            self.add_detail(file, "body", Type::Text);
        }
    }

    /// Adds a column from the file's JSON details. `path` is `key` or `key/nested_key`.
    fn add_detail(&mut self, file: File, path: &str, kind: Type) {
        let name = path.replace(['/', '-'], "_");
        let keys = Vec::from_iter(path.split('/').map(str::to_owned));
        self.add(&format!("{}_{name}", <&str>::from(file)), kind, move |row| {
            let outer = row.files.get(&file)?.details.get(&keys[0])?;
            let value: &Value = keys.get(1).map_or(outer, |key| &outer[key]);
            match kind {
                Type::Integer => value.as_i64().map(Cell::Integer),
                Type::Flag => value.as_bool().map(Cell::Flag),
                _ => text(value.as_str()?),
            }
        });
    }

    fn add(
        &mut self,
        name: &str,
        kind: Type,
        read: impl for<'r> Fn(&'r Row<'_>) -> Option<Cell<'r>> + 'static,
    ) {
        self.0.push(Column { name: name.to_owned(), kind, read: Box::new(read) });
    }
}

fn text(text: &str) -> Option<Cell<'_>> {
    Some(Cell::Text(text.into()))
}

fn spaced<'w>(words: impl Iterator<Item = &'w String>) -> Option<Cell<'w>> {
    let words = Vec::from_iter(words.map(String::as_str));
    (!words.is_empty()).then(|| Cell::Text(words.join(" ").into()))
}
