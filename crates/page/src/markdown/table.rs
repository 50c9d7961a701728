//! Reads a table of data as a grid of cells, and writes that. A layout table has no grid.

use crate::tree::Element;

const MAX_COLUMNS: usize = 100;
const MAX_ROW_SPAN: usize = 100;
/// A cell with more text than this is a column of the page's layout.
const MAX_CELL_BYTES: usize = 2000;

pub(crate) struct Row<'e, 'h> {
    pub source: &'e Element<'h>,
    /// A cell that spans others stands in the first of them.
    pub cells: Vec<Option<&'e Element<'h>>>,
}

pub(crate) fn grid<'e, 'h>(table: &'e Element<'h>) -> Option<Vec<Row<'e, 'h>>> {
    let rows = table.elements().flat_map(|group| group.elements()).filter(|row| row.name == "tr");
    let cells = || rows.clone().flat_map(Element::elements);
    let has_header = cells().any(|cell| cell.name == "th");
    let has_lines = |it: &Element<'_>| it.name == "pre" && it.raw_text().contains('\n');
    let is_layout = |cell: &Element<'_>| {
        cell.stats.h1s > 0
            || cell.stats.code_blocks > 0 && (!has_header || cell.descendants().any(has_lines))
            || cell.stats.text > MAX_CELL_BYTES
            || cell.stats.blocks > 3 && cell.descendants().any(|inner| inner.name == "table")
    };
    if table.has_role(&["presentation", "none"]) || cells().any(is_layout) {
        return None;
    }
    // For each column, how many more rows are covered by a `rowspan` from above.
    let mut taken = [0; MAX_COLUMNS];
    let mut grid = Vec::new();
    for source in rows {
        let mut row = Vec::new();
        for cell in source.elements() {
            while taken.get(row.len()).is_some_and(|&rows| rows > 0) {
                row.push(None);
            }
            let stated = |name| cell.attribute(name).and_then(|it| it.trim().parse().ok());
            let span = |name, most| stated(name).unwrap_or(1).clamp(1, most);
            let columns = span("colspan", MAX_COLUMNS.saturating_sub(row.len()).max(1));
            for rows in taken.iter_mut().skip(row.len()).take(columns) {
                *rows = span("rowspan", MAX_ROW_SPAN);
            }
            row.extend((0..columns).map(|nth| (nth == 0).then_some(cell)));
        }
        taken.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
        let is_empty = source.stats.text == 0 && !source.descendants().any(|it| it.name == "img");
        grid.extend((!is_empty).then_some(Row { source, cells: row }));
    }
    (has_header && !grid.is_empty() || grid.len() > 1 && grid.iter().any(|row| row.cells.len() > 1))
        .then_some(grid)
}

/// The first row is the header, since Markdown has no table without one.
pub(crate) fn lines(mut rows: Vec<Vec<String>>) -> Vec<String> {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let Some(header) = rows.first_mut().filter(|_| width > 0) else { return Vec::new() };
    header.resize(width, String::new());
    rows.insert(1, vec!["---".to_owned(); width]);
    let line = |row: Vec<String>| {
        let cells = Vec::from_iter(row.iter().map(|cell| cell.replace('|', "\\|")));
        format!("| {} |", cells.join(" | "))
    };
    rows.into_iter().map(line).collect()
}
