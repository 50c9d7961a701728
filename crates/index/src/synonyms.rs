//! Finds other English words for a word of a question, since people ask how to remove a record where
//! the manual says how to delete a row.

use rusqlite::{Connection, Result};

use crate::terms::TOKENIZER;

/// Each line has words that manuals and their readers use for one thing.
const GROUPS: &str = include_str!("synonyms.txt");

/// The words are held in an FTS5 table, so that they are stemmed exactly as the index stems them.
pub(crate) struct Thesaurus(Connection);

impl Thesaurus {
    pub(crate) fn new() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(&format!(
            "CREATE VIRTUAL TABLE words USING fts5 (word, line UNINDEXED, columnsize = 0, {TOKENIZER})"
        ))?;
        let groups = GROUPS.lines().map(|line| Vec::from_iter(line.split(' ')));
        connection.execute(
            "INSERT INTO words SELECT word.value, line.key FROM json_each(?) AS line, json_each(line.value) AS word",
            [serde_json::Value::from_iter(groups).to_string()],
        )?;
        Ok(Self(connection))
    }

    /// An FTS5 expression for the texts that have a synonym of `term`, and not the term itself. The
    /// words that match `question` are not among the synonyms, since they would count twice.
    pub(crate) fn expression_for(&self, term: &str, question: &str) -> Result<Option<String>> {
        let mut statement = self.0.prepare_cached(
            "SELECT group_concat(word, ' OR ') FROM words
             WHERE line IN (SELECT line FROM words(?)) AND rowid NOT IN (SELECT rowid FROM words(?))",
        )?;
        let words: Option<String> = statement.query_row([term, question], |row| row.get(0))?;
        Ok(words.map(|words| format!("({words}) NOT {term}")))
    }
}

#[test]
fn a_word_has_the_synonyms_of_its_stem() {
    let thesaurus = Thesaurus::new().unwrap();
    let expression = |term, question| thesaurus.expression_for(term, question).unwrap();
    assert_eq!(expression("folders", "folders").unwrap(), "(directory) NOT folders");
    assert_eq!(expression("folders", "folders OR directories"), None);
    assert_eq!(expression("tea", "tea"), None);
    // Any other character could be FTS5 syntax.
    let mut words = GROUPS.lines().flat_map(|line| line.split(' '));
    assert!(words.all(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase())));
}
