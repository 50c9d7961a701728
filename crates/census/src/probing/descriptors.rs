//! Fits the concurrency to the limit on open files.

use std::num::NonZeroUsize;

use crate::error::CensusError;
use crate::model::Notice;

const DEFAULT_CONCURRENCY: usize = 256;
/// Descriptors that are set aside for the database, the terminal and the runtime.
const RESERVED: u64 = 32;
/// A domain holds its own connection and often one for a redirect, or two sockets for a look-up.
const PER_DOMAIN: u64 = 2;

/// Raises the limit as far as needed and allowed, and returns the concurrency that fits it.
pub(crate) fn fit_concurrency(
    wanted: Option<NonZeroUsize>,
) -> Result<(usize, Option<Notice>), CensusError> {
    let needed =
        RESERVED + 2 * PER_DOMAIN * wanted.map_or(DEFAULT_CONCURRENCY, NonZeroUsize::get) as u64;
    fit(wanted, rlimit::increase_nofile_limit(needed).unwrap_or(needed))
}

fn fit(
    wanted: Option<NonZeroUsize>,
    descriptors: u64,
) -> Result<(usize, Option<Notice>), CensusError> {
    let most =
        usize::try_from(descriptors.saturating_sub(RESERVED) / PER_DOMAIN).unwrap_or(usize::MAX);
    match wanted.map(NonZeroUsize::get) {
        _ if most == 0 => Err(CensusError::TooFewDescriptors(descriptors)),
        Some(wanted) if wanted > most => {
            Ok((most, Some(Notice::ConcurrencyCut { to: most, descriptors })))
        }
        wanted => Ok((wanted.unwrap_or(DEFAULT_CONCURRENCY).min(most), None)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_cutting_the_users_own_number_gives_a_notice() {
        assert_eq!(fit(None, 1024).unwrap(), (256, None));
        assert_eq!(fit(None, 256).unwrap(), (112, None));
        let cut = Notice::ConcurrencyCut { to: 496, descriptors: 1024 };
        assert_eq!(fit(NonZeroUsize::new(2000), 1024).unwrap(), (496, Some(cut)));
        assert!(fit(None, 20).is_err());
    }
}
