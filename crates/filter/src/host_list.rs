//! `filter --hosts`: lists the hosts of a corpus that a census has yet to answer for.

use std::io::Write;

use foldhash::HashMap;
use gatepost_census::list::is_domain;
use gatepost_files::Input;
use rusqlite::Connection;
use serde::Serialize;

use crate::parquet::Table;
use crate::source::Source;
use crate::target::Target;
use crate::{Columns, Destination, FilterError, Judge, lines};

/// Past this many hosts, the counts are moved to a temporary database.
const HOSTS_HELD: usize = 400_000;

/// The output of `filter --hosts`.
#[derive(Debug, Default, Serialize)]
pub struct HostCounts {
    pub documents: usize,
    /// The hosts that were listed, and their documents.
    pub hosts: usize,
    pub documents_of_hosts: usize,
    /// Documents whose host a census has a definite answer for.
    pub answered: usize,
    /// Documents without a URL, or at an address or a port, which a census does not probe.
    pub cannot_be_probed: usize,
}

/// Writes one host on each line, the one with the most documents first.
pub fn list_hosts(
    input: &Input,
    judge: &mut Judge,
    columns: &Columns,
    destination: Destination<'_>,
) -> Result<HostCounts, FilterError> {
    let (mut counts, mut held) = (HostCounts::default(), HashMap::<String, usize>::default());
    let database = Connection::open("")?;
    database.execute_batch(
        "PRAGMA journal_mode = off; CREATE TABLE counts (host TEXT, documents INTEGER); BEGIN",
    )?;
    let spill = |held: &mut HashMap<String, usize>| {
        let mut insert = database.prepare("INSERT INTO counts VALUES (?, ?)")?;
        held.drain().try_for_each(|row| insert.execute(row).map(drop))
    };
    let mut add = |url: &str| {
        counts.documents += 1;
        let Some(Target { host, .. }) = Target::of(url) else {
            counts.cannot_be_probed += 1;
            return Ok(());
        };
        match held.get_mut(&*host) {
            Some(documents) => *documents += 1,
            None => _ = held.insert(host.into_owned(), 1),
        }
        if held.len() == HOSTS_HELD { Ok(spill(&mut held)?) } else { Ok(()) }
    };
    match Source::open(input)? {
        Source::Parquet(file) => Table::open(input, file, columns)?.each_url(&mut add),
        Source::Text(text) => lines::each_batch(input, text, columns, |rows| {
            rows.iter().try_for_each(|row| add(&row.url))
        }),
    }?;
    spill(&mut held)?;
    destination.write_with(|output| {
        let mut sums = database
            .prepare("SELECT host, sum(documents) FROM counts GROUP BY 1 ORDER BY 2 DESC, 1")?;
        for row in sums.query_map([], |row| <(String, usize)>::try_from(row))? {
            let (host, documents) = row?;
            if judge.has_answer(&host)? {
                counts.answered += documents;
            } else if is_domain(&host) {
                (counts.hosts, counts.documents_of_hosts) =
                    (counts.hosts + 1, counts.documents_of_hosts + documents);
                writeln!(output, "{host}")?;
            } else {
                counts.cannot_be_probed += documents;
            }
        }
        Ok(counts)
    })
}
