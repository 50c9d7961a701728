//! Adds pages to the index, and removes them.

use gatepost_page::Chunk;
use rusqlite::{Connection, Result, params};

use crate::terms::{TOKENIZER, indexed_form};

/// A passage of nothing but links loses this share of its score, since it only names its subjects.
const LINK_PENALTY: f32 = 0.7;

/// The index in a database, which may hold other tables too.
#[derive(Clone, Copy)]
pub struct Index<'c>(pub &'c Connection);

/// A page's passages with their terms. Making it needs no database, so any thread can.
pub struct IndexedPage(Vec<IndexedPassage>);

struct IndexedPassage {
    passage: Chunk,
    weight: f32,
    columns: [String; 3],
}

impl IndexedPage {
    /// `page_weight` is a factor of each passage's score.
    pub fn new(title: Option<&str>, passages: Vec<Chunk>, page_weight: f32) -> Self {
        let indexed = |passage: Chunk| {
            let (own, outer) =
                passage.headings.split_last().map_or(("", &[][..]), |(own, outer)| (own, outer));
            // A page's title mostly repeats its first heading.
            let title = title.filter(|title| {
                passage.headings.first().is_none_or(|it| !title.contains(it.as_str()))
            });
            let outer = format!("{} {}", title.unwrap_or_default(), outer.join(" "));
            // An id such as `collections.Counter.most_common` often has the full name of a term.
            let qualified = passage.anchor.as_deref().filter(|it| it.contains('.'));
            let own = format!("{own} {}", qualified.unwrap_or_default());
            let columns = [&outer, &own, &passage.content].map(|text| indexed_form(text));
            let weight = page_weight * (1.0 - LINK_PENALTY * passage.link_density.min(1.0));
            IndexedPassage { passage, weight, columns }
        };
        Self(passages.into_iter().map(indexed).collect())
    }
}

impl Index<'_> {
    pub fn create_tables(self) -> Result<()> {
        self.0.execute_batch(include_str!("schema.sql"))?;
        // Its rowid is the passage's id.
        self.0.execute_batch(&format!("CREATE VIRTUAL TABLE passage_terms USING fts5 (outer_headings, heading, body, content = '', contentless_delete = 1, {TOKENIZER})"))
    }

    /// Adds the passages of the page that the caller knows as `id`. Do it in a transaction, which is much faster.
    pub fn add(self, id: i64, page: &IndexedPage) -> Result<()> {
        let mut passages = self.0.prepare_cached(
            "INSERT INTO passages (page, headings, anchor, content, weight) VALUES (?, ?, ?, ?, ?)",
        )?;
        let mut terms = self.0.prepare_cached(
            "INSERT INTO passage_terms (rowid, outer_headings, heading, body) VALUES (?, ?, ?, ?)",
        )?;
        for IndexedPassage { passage, weight, columns: [outer, own, body] } in &page.0 {
            let headings = serde_json::Value::from(&passage.headings[..]).to_string();
            let row =
                passages.insert(params![id, headings, passage.anchor, passage.content, weight])?;
            terms.execute(params![row, outer, own, body])?;
        }
        Ok(())
    }

    pub fn remove(self, id: i64) -> Result<()> {
        for statement in [
            "DELETE FROM passage_terms WHERE rowid IN (SELECT id FROM passages WHERE page = ?)",
            "DELETE FROM passages WHERE page = ?",
        ] {
            self.0.prepare_cached(statement)?.execute([id])?;
        }
        Ok(())
    }
}
