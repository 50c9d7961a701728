//! The SQLite file. `database` opens it, and each other module holds the queries of one subject.

mod contents;
mod database;
mod histories;
mod import;
mod metadata;
mod passes;
mod pending;
mod shards;
mod tallies;
mod writer;

pub(crate) use self::contents::{
    StanceSet, StoredAccess, body_of, body_with_hash, crawler_tokens, current_body_of, details_of,
    exchanges_of, stance_set, stances_json, text_of,
};
pub use self::database::Census;
pub(crate) use self::histories::{
    Scope, control_groups_of, domain_id, each_history, find_history, mark_current,
};
pub(crate) use self::import::import_lists;
pub use self::metadata::RunSession;
pub(crate) use self::metadata::{
    ListRecord, NoticeCount, Revision, analyser_versions, band_populations, comparisons,
    count_revisions, list_record, notice_counts, revisions, run_sessions, sample_weights,
    save_comparison,
};
pub(crate) use self::passes::{
    add_to_pass, latest_pass, pass_record, passes_of_kind, populations, resume_or_begin, run_id,
    set_aside_messages, set_population,
};
pub(crate) use self::pending::{Pending, is_pending};
pub use self::shards::{MergeSummary, merge};
pub(crate) use self::tallies::{
    count_domains, count_listed, each_llms_state, tallies_of_controls, tally_of_list, tally_of_pass,
};
pub(crate) use self::writer::{OpenSession, Writer};
