//! The SQLite file. `database` opens it, and each other module holds the queries of one subject.

mod archives;
mod captures;
mod contents;
mod create;
mod database;
mod histories;
mod metadata;
mod passes;
mod pending;
mod shards;
mod tallies;
mod writer;

pub(crate) use self::archives::{
    ArchiveProgress, archive_progress, archive_summary, clear_ranks, create_import, finish_import,
    is_import, prepare_import, save_archive_problem, save_archive_progress, set_rank,
};
pub(crate) use self::captures::{
    CaptureSource, JoinState, StagedRecord, UrlQuery, add_capture, add_host, begin_join,
    count_captures, end_join, find_by_digest, find_by_url, index_digests, next_to_join,
    set_join_state, settle_hosts, stage,
};
pub(crate) use self::contents::{
    addresses_of, body_of, body_with_hash, body_with_id, crawler_tokens, current_body_of,
    details_of, exchanges_of, stance_set, stances_json, text_of,
};
pub(crate) use self::create::import_lists;
pub use self::database::Census;
pub(crate) use self::histories::{
    Scope, control_groups_of, domain_after, domain_id, domains_with_suspects, each_history,
    find_history, mark_current, mark_suspects,
};
pub use self::metadata::RunSession;
pub(crate) use self::metadata::{
    ListRecord, NoticeCount, Revision, analyser_versions, band_populations, comparisons,
    count_revisions, first_probed_at, list_record, notice_counts, revisions, run_sessions,
    sample_weights, save_comparison,
};
pub(crate) use self::passes::{
    add_to_pass, latest_pass, pass_record, passes_of_kind, populations, resume_or_begin, run_id,
    set_aside_messages, set_population,
};
pub(crate) use self::pending::{Pending, is_pending};
pub use self::shards::{MergeSummary, merge};
pub(crate) use self::tallies::{
    count_domains, count_listed, each_llms_state, run_has_file_or_404, tallies_of_controls,
    tally_of_list, tally_of_pass,
};
pub(crate) use self::writer::{OpenSession, Writer};
