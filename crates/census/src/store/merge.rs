//! Copying one shard into the file that joins them.

use std::path::Path;

use super::{Census, StoreError, import, plain_name};

impl Census {
    pub(crate) fn begin_merge(&self) -> Result<(), StoreError> {
        self.attempt(|connection| {
            // The file is a temporary one until it is whole, so it needs no log.
            connection.pragma_update(None, "journal_mode", "off")?;
            import::create(connection)
        })
    }

    /// `name` is given to the worker that had none of its own.
    pub(crate) fn absorb(&self, shard: &Path, name: &str) -> Result<(), StoreError> {
        self.attempt(|connection| {
            let path = plain_name(shard).into_os_string().into_encoded_bytes();
            connection.execute("ATTACH CAST(? AS TEXT) AS shard", [path])?;
            connection.execute("CREATE TEMP TABLE unnamed AS SELECT ? AS worker", [name])?;
            connection.execute_batch(include_str!("merge.sql"))
        })
    }

    pub(crate) fn end_merge(&self, shards: Option<&str>) -> Result<(), StoreError> {
        self.execute("UPDATE run SET shard = ?", [shards])?;
        self.attempt(|connection| connection.pragma_update(None, "journal_mode", "wal"))
    }
}
