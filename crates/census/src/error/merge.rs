//! Why shard files cannot be merged.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("{} exists; name a new file with --db", .0.display())]
    Exists(PathBuf),
    #[error("{} is no shard, but a whole census; merge the files of `census run --shard`", .0.display())]
    NoShard(PathBuf),
    #[error("{} has {}, but {} has {}; only shards of one run can be merged", files[0].display(), plans[0], files[1].display(), plans[1])]
    OtherRun { files: [PathBuf; 2], plans: [String; 2] },
    #[error("{} and {} both hold shard {shard}; give each shard once", files[0].display(), files[1].display())]
    Twice { files: [PathBuf; 2], shard: u64 },
}
