//! A progress bar on standard error, which log lines do not break.

use std::ops::Deref;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::diagnostics;

pub(super) const REFRESH_EVERY: Duration = Duration::from_millis(200);
/// When standard error is not a terminal, a progress line is logged this often instead.
pub(super) const LINE_EVERY: Duration = Duration::from_secs(10);

/// It is cleared when it is dropped.
pub(super) struct Bar(ProgressBar);

impl Bar {
    pub(super) fn new(length: usize, template: &str) -> Self {
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(length as u64).with_style(style);
        diagnostics::set_progress_bar(Some(bar.clone()));
        Self(bar)
    }
}

impl Deref for Bar {
    type Target = ProgressBar;

    fn deref(&self) -> &ProgressBar {
        &self.0
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
        diagnostics::set_progress_bar(None);
    }
}
