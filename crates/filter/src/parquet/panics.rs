//! Contains the panics with which the Parquet library meets some damaged files.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local!(static IS_EXPECTED: Cell<bool> = const { Cell::new(false) });

/// Returns `None` if `work` panics. No message is printed, since the caller reports the file as damaged.
pub(super) fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| match IS_EXPECTED.get() {
            true => tracing::debug!("{info}"),
            false => usual(info),
        }));
    });
    let before = IS_EXPECTED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_EXPECTED.set(before);
    outcome.ok()
}
