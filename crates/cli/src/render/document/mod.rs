//! A report as a list of blocks, which can be written as text, HTML or Markdown. Blocks hold plain text,
//! and each writer escapes it for its own format.

mod html;
mod markdown;
mod text;

#[derive(Default)]
pub(crate) struct Document {
    blocks: Vec<Block>,
}

pub(crate) enum Block {
    Title(String),
    Heading(String),
    Subheading(String),
    Paragraph(String),
    Warning(String),
    Bullets(Vec<String>),
    /// Headline numbers, each with a label and a note.
    Figures(Vec<Figure>),
    /// Pairs of a name and a value, as in a definition list.
    Facts(Vec<(String, String)>),
    Grid(Grid),
    /// A command for the reader to paste into a shell.
    Command(String),
    /// Text that a site sent.
    Quote {
        caption: String,
        text: String,
    },
    /// A stacked bar. It repeats a grid's numbers, so the text writer leaves it out.
    Stack(Vec<Part>),
    Series(Series),
}

/// A headline number.
pub(crate) struct Figure {
    pub value: String,
    pub label: String,
    pub note: String,
}

pub(crate) struct Grid {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<Entry>>,
    /// How many rows are shown. The rest are collapsed in HTML, and only counted in text.
    pub shown: usize,
}

/// One cell of a grid.
pub(crate) enum Entry {
    Text(String),
    Number(String),
    Percent(Percent),
    /// A percentage that HTML also draws as a bar, on one scale for its column.
    Bar(Percent, Tone),
}

#[derive(Clone, Copy)]
pub(crate) struct Percent {
    pub fraction: Option<f64>,
    pub interval: Option<[f64; 2]>,
}

/// One segment of a stacked bar.
pub(crate) struct Part {
    pub label: String,
    pub fraction: f64,
    pub tone: Tone,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Tone {
    Blue,
    Grey,
    Orange,
    Red,
    Purple,
    Pale,
}

/// A chart of a fraction over time.
pub(crate) struct Series {
    pub label: String,
    /// The labels of the first and the last point.
    pub ends: [String; 2],
    pub points: Vec<Point>,
}

pub(crate) struct Point {
    pub label: String,
    pub fraction: f64,
    pub is_flagged: bool,
}

impl Document {
    pub(crate) fn add(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub(crate) fn heading(&mut self, text: impl Into<String>) {
        self.add(Block::Heading(text.into()));
    }

    pub(crate) fn subheading(&mut self, text: impl Into<String>) {
        self.add(Block::Subheading(text.into()));
    }

    pub(crate) fn say(&mut self, text: impl Into<String>) {
        self.add(Block::Paragraph(text.into()));
    }

    pub(crate) fn warn(&mut self, text: impl Into<String>) {
        self.add(Block::Warning(text.into()));
    }

    pub(crate) fn grid(&mut self, headings: &[&str], rows: impl IntoIterator<Item = Vec<Entry>>) {
        self.long_grid(usize::MAX, headings, rows);
    }

    /// Adds a grid of which only the first rows are shown. A grid without rows is left out.
    pub(crate) fn long_grid(
        &mut self,
        shown: usize,
        headings: &[&str],
        rows: impl IntoIterator<Item = Vec<Entry>>,
    ) {
        let headings = headings.iter().map(ToString::to_string).collect();
        let rows = Vec::from_iter(rows);
        if !rows.is_empty() {
            self.add(Block::Grid(Grid { headings, shown: shown.min(rows.len()), rows }));
        }
    }
}

impl Grid {
    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| !matches!(row.get(column), Some(Entry::Text(_))))
    }
}

impl Series {
    fn highest(&self) -> f64 {
        self.points.iter().map(|point| point.fraction).fold(0.0, f64::max)
    }
}

/// Builds a row from values of any type that converts to a cell. An iterator after `;` adds more.
macro_rules! row {
    ($($cell:expr),+ $(; $more:expr)?) => {
        Vec::from_iter([$($crate::render::document::Entry::from($cell)),+].into_iter()$(.chain($more.into_iter().map(Into::into)))?)
    };
}
pub(crate) use row;

impl From<Percent> for Entry {
    fn from(percent: Percent) -> Self {
        Self::Percent(percent)
    }
}

impl From<&str> for Entry {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Entry {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<usize> for Entry {
    fn from(number: usize) -> Self {
        Self::Number(gatepost_text::grouped(number))
    }
}

impl From<Option<f64>> for Percent {
    fn from(fraction: Option<f64>) -> Self {
        Self { fraction, interval: None }
    }
}

impl Percent {
    pub(crate) fn value(self) -> String {
        self.fraction.map_or("-".to_owned(), percent)
    }

    /// Formats the interval, as in `12.1% to 14.5%`.
    pub(crate) fn range(self) -> Option<String> {
        self.interval.map(|[low, high]| format!("{} to {}", percent(low), percent(high)))
    }

    /// Formats the interval to follow the value, as in `12.1–14.5`.
    fn brief_range(self) -> Option<String> {
        self.range().map(|range| range.replace('%', "").replace(" to ", "–"))
    }
}

impl std::fmt::Display for Percent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.value())?;
        self.brief_range().map_or(Ok(()), |range| write!(f, " ({range})"))
    }
}

/// Formats a percentage to one decimal, but never rounds it to 0% or to 100%.
pub(crate) fn percent(fraction: f64) -> String {
    match 100.0 * fraction {
        0.0 => "0%".to_owned(),
        ..0.005 => "<0.01%".to_owned(),
        percent @ ..0.095 => format!("{percent:.2}%"),
        percent @ ..99.95 => format!("{percent:.1}%"),
        ..100.0 => ">99.9%".to_owned(),
        _ => "100%".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_are_not_none_and_nearly_all_are_not_all() {
        assert_eq!(
            [0.0, 1e-6, 0.0003, 0.13304, 0.99999, 1.0].map(percent),
            ["0%", "<0.01%", "0.03%", "13.3%", ">99.9%", "100%"]
        );
    }
}
