//! Infers from a list's first rows which columns hold its domains and ranks.

use super::cell::{self, CellError, Entry};
use super::splitter::Splitter;

/// Headings of a domain column, best first, in lower case and with letters only.
pub(crate) const DOMAIN_HEADINGS: &str =
    "domain domainname domains origin hostname host fqdn website websites site sites url urls";
const RANK_HEADINGS: &str = "globalrank rank ranking position rang";
/// A header must be among this many rows. A title may come before it.
pub(crate) const HEADER_WITHIN: usize = 20;

pub(super) struct Layout {
    splitter: Splitter,
    /// The header's line number and text.
    header: Option<(usize, String)>,
    domain_column: usize,
    rank_column: Option<usize>,
    /// Whether the last line left a quoted cell open.
    is_in_quotes: bool,
}

impl Layout {
    pub(super) fn infer(lines: &[(usize, String)]) -> Self {
        let has_domain = |row: &Vec<String>| row.iter().any(|cell| cell::domain(cell).is_ok());
        let split_by = |separator: u8| {
            let mut splitter = Splitter::new(separator);
            let rows: Vec<Vec<String>> =
                lines.iter().map(|(_, line)| splitter.split(line)).collect();
            (splitter, rows)
        };
        let (splitter, rows) = (Splitter::SEPARATORS.into_iter().rev().map(split_by))
            .max_by_key(|(_, rows)| rows.iter().filter(|row| has_domain(row)).count())
            .unwrap_or_else(|| split_by(b','));
        let is_header = |row: &Vec<String>| {
            column_headed(row, DOMAIN_HEADINGS).or(column_headed(row, RANK_HEADINGS)).is_some()
        };
        let header =
            rows.iter().take(HEADER_WITHIN).position(|row| is_header(row) && !has_domain(row));
        let headed = |names: &str| column_headed(&rows[header?], names);

        let data: Vec<&Vec<String>> = rows.iter().filter(|row| has_domain(row)).collect();
        let cells = |column: usize| data.iter().filter_map(move |row| row.get(column));
        let domains_in =
            |column: &usize| cells(*column).filter(|cell| cell::domain(cell).is_ok()).count();
        let columns = 0..data.iter().map(|row| row.len()).max().unwrap_or(1);
        let domain_column = headed(DOMAIN_HEADINGS)
            .filter(|column| domains_in(column) > 0)
            .or_else(|| columns.clone().rev().max_by_key(domains_in))
            .unwrap_or(0);
        // Ranks come before the domain in a list without a header, or else count up from 1.
        let holds_ranks = |&column: &usize| {
            let ranks: Vec<u32> = cells(column).filter_map(|cell| cell::rank(cell).ok()).collect();
            let steps =
                ranks.windows(2).filter(|pair| pair[1].checked_sub(pair[0]) == Some(1)).count();
            let counts_up = 2 * steps >= ranks.len() && ranks.first() <= Some(&1);
            let leads = header.is_none() && column < domain_column;
            2 * ranks.len() > data.len() && (leads || counts_up)
        };
        let rank_column = headed(RANK_HEADINGS).or_else(|| columns.clone().find(holds_ranks));
        let header = header.map(|nth| lines[nth].clone());
        Self { splitter, header, domain_column, rank_column, is_in_quotes: false }
    }

    /// Parses a line. A comment, an empty row, the header and a title give no entries.
    pub(super) fn read(&mut self, number: usize, line: &str) -> Result<Vec<Entry>, CellError> {
        let row = self.splitter.split(line);
        let filled = || row.iter().filter(|cell| !cell.is_empty());
        if filled().next().is_none() || line.starts_with("sep=") || line.starts_with("```") {
            return Ok(Vec::new());
        }
        let was_in_quotes = std::mem::replace(&mut self.is_in_quotes, false);
        let is_rest_of_a_cell = was_in_quotes && row.len() <= self.domain_column.max(1);
        self.is_in_quotes = (line.matches('"').count() % 2 == 1) != is_rest_of_a_cell;
        if is_rest_of_a_cell && self.header.is_some() {
            return Ok(Vec::new());
        }
        // A list typed by hand may have several names on a line, or a name without a rank.
        if self.header.is_none() && self.rank_column.is_none() || row.len() == 1 {
            let is_one_url =
                line.matches("://").count() == 1 && !line.trim().contains(char::is_whitespace);
            let names: Vec<String> = filled().filter_map(|cell| cell::domain(cell).ok()).collect();
            let others = filled().count() - names.len();
            match names.len() {
                2.. if is_one_url => {}
                _ if others == 0 => {
                    return Ok(names.into_iter().map(|name| Entry { name, rank: None }).collect());
                }
                found if found > others => return Err(CellError::NotAName),
                _ => {}
            }
        }
        let cell_in = |column: usize| row.get(column).map_or("", String::as_str);
        let name = match (cell::domain(cell_in(self.domain_column)), &self.header) {
            (Err(_), Some((header_line, header))) if number < *header_line || line == header => {
                return Ok(Vec::new());
            }
            (name, _) => name?,
        };
        let rank = self.rank_column.map(cell_in).filter(|cell| !cell.is_empty());
        Ok(vec![Entry { name, rank: rank.map(cell::rank).transpose()? }])
    }
}

/// Finds the column whose heading is the first of the space-separated `names` that the row has.
pub(crate) fn column_headed(row: &[String], names: &str) -> Option<usize> {
    let letters = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let headings = Vec::from_iter(row.iter().map(letters));
    names.split(' ').find_map(|name| headings.iter().position(|heading| heading == name))
}
