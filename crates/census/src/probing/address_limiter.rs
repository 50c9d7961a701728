//! Limits the load on each IP address, since thousands of names can share one server. An address
//! has a number of permits, a pause after a 429, and a queue in which its domains wait.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};
use std::net::IpAddr;
use std::time::{Duration, Instant};

/// The longest pause of an address. A site whose Retry-After is longer is not asked again.
pub(crate) const MAX_PAUSE: Duration = Duration::from_secs(30);
/// Without a Retry-After, the pause starts at `MIN_PAUSE` and doubles up to this.
const MAX_BACKOFF: Duration = Duration::from_secs(8);
const MIN_PAUSE: Duration = Duration::from_secs(1);
/// Domains stop waiting for an address that has given only 429s or timeouts for this long.
const GIVE_UP_AFTER: Duration = Duration::from_secs(300);

pub(crate) struct AddressLimiter<T> {
    permits: usize,
    /// Only addresses that are in use, waited for or paused are kept.
    known: HashMap<IpAddr, AddressState<T>>,
    /// Addresses whose queue may be able to move.
    to_check: VecDeque<IpAddr>,
    pause_ends: BinaryHeap<Reverse<(Instant, IpAddr)>>,
}

struct AddressState<T> {
    permits_in_use: usize,
    queue: VecDeque<T>,
    paused_until: Option<Instant>,
    /// Since when the address has given only 429s or timeouts, and how many pauses that caused.
    failing_since: Option<(Instant, u32)>,
}

impl<T> AddressLimiter<T> {
    pub(crate) fn new(permits: usize) -> Self {
        Self {
            permits,
            known: HashMap::new(),
            to_check: VecDeque::new(),
            pause_ends: BinaryHeap::new(),
        }
    }

    pub(crate) fn is_paused(&self, address: IpAddr, now: Instant) -> bool {
        self.known.get(&address).and_then(|known| known.paused_until).is_some_and(|end| now < end)
    }

    pub(crate) fn is_given_up(&self, address: IpAddr, now: Instant) -> bool {
        let failing_since = self.known.get(&address).and_then(|known| known.failing_since);
        failing_since.is_some_and(|(since, _)| now - since > GIVE_UP_AFTER)
            && !self.has_free_permit(address, now)
    }

    pub(crate) fn has_free_permit(&self, address: IpAddr, now: Instant) -> bool {
        !self.is_paused(address, now)
            && self.known.get(&address).is_none_or(|known| known.permits_in_use < self.permits)
    }

    pub(crate) fn try_acquire(&mut self, address: IpAddr, now: Instant) -> bool {
        let has_free_permit = self.has_free_permit(address, now);
        if has_free_permit {
            self.entry(address).permits_in_use += 1;
        }
        has_free_permit
    }

    pub(crate) fn release(&mut self, address: IpAddr, now: Instant) {
        self.entry(address).permits_in_use -= 1;
        self.wake_or_forget(address, now);
    }

    /// Pauses the address after a 429, and returns the length of the pause.
    pub(crate) fn back_off(
        &mut self,
        address: IpAddr,
        retry_after: Option<Duration>,
        now: Instant,
    ) -> Duration {
        // Requests that were in flight together count as one 429.
        let is_new = !self.is_paused(address, now);
        let known = self.entry(address);
        let (_, pauses) = known.failing_since.get_or_insert((now, 0));
        *pauses += u32::from(is_new);
        let backoff = MIN_PAUSE.saturating_mul(1 << pauses.saturating_sub(1).min(8));
        let pause = retry_after.unwrap_or(backoff.min(MAX_BACKOFF)).clamp(MIN_PAUSE, MAX_PAUSE);
        self.pause(address, pause, now);
        pause
    }

    /// Pauses the address after a 429 that any worker received.
    pub(crate) fn pause(&mut self, address: IpAddr, length: Duration, now: Instant) {
        let (known, end) = (self.entry(address), now + length.min(MAX_PAUSE));
        known.paused_until = known.paused_until.max(Some(end));
        self.pause_ends.push(Reverse((end, address)));
        self.to_check.push_back(address);
    }

    /// Records a connection that was neither accepted nor refused.
    pub(crate) fn note_timeout(&mut self, address: IpAddr, now: Instant) {
        self.entry(address).failing_since.get_or_insert((now, 0));
    }

    /// Forgets all failures, after an outage of our own network that caused them.
    pub(crate) fn clear_failures(&mut self) {
        self.known.values_mut().for_each(|known| known.failing_since = None);
    }

    /// Records a response other than 429, which shows that the address works.
    pub(crate) fn note_answer(&mut self, address: IpAddr) {
        self.entry(address).failing_since = None;
    }

    /// Queues a waiter. Domains that have begun go first, so that scarce permits complete them.
    pub(crate) fn wait(&mut self, address: IpAddr, waiter: T, has_begun: bool) {
        let queue = &mut self.entry(address).queue;
        queue.insert(if has_begun { 0 } else { queue.len() }, waiter);
        self.to_check.push_back(address);
    }

    /// Pops a waiter whose address has a free permit, or was given up. No permit is acquired.
    pub(crate) fn next_waiter(&mut self, now: Instant) -> Option<T> {
        while let Some(&Reverse((end, address))) = self.pause_ends.peek()
            && end <= now
        {
            self.pause_ends.pop();
            self.wake_or_forget(address, now);
        }
        while let Some(address) = self.to_check.pop_front() {
            if !self.has_free_permit(address, now) && !self.is_given_up(address, now) {
                continue;
            }
            if let Some(waiter) =
                self.known.get_mut(&address).and_then(|known| known.queue.pop_front())
            {
                self.to_check.push_back(address);
                return Some(waiter);
            }
            self.wake_or_forget(address, now);
        }
        None
    }

    /// Marks the address's queue to be checked, or forgets the address if it is idle.
    fn wake_or_forget(&mut self, address: IpAddr, now: Instant) {
        match self.known.get(&address) {
            Some(known) if !known.queue.is_empty() => self.to_check.push_back(address),
            Some(known) if known.permits_in_use == 0 && !self.is_paused(address, now) => {
                _ = self.known.remove(&address)
            }
            _ => {}
        }
    }

    fn entry(&mut self, address: IpAddr) -> &mut AddressState<T> {
        self.known.entry(address).or_insert_with(|| AddressState {
            permits_in_use: 0,
            queue: VecDeque::new(),
            paused_until: None,
            failing_since: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    const A: IpAddr = IpAddr::V4(Ipv4Addr::new(127, 0, 0, 1));
    const B: IpAddr = IpAddr::V4(Ipv4Addr::new(127, 0, 0, 2));

    fn seconds(seconds: u64) -> Duration {
        Duration::from_secs(seconds)
    }

    #[test]
    fn a_full_address_queues_its_own_domains_and_is_forgotten_when_idle() {
        let (mut addresses, now) = (AddressLimiter::new(1), Instant::now());
        assert_eq!(
            [A, A, B].map(|address| addresses.try_acquire(address, now)),
            [true, false, true]
        );
        addresses.wait(A, "new", false);
        addresses.wait(A, "begun", true);
        assert_eq!(addresses.next_waiter(now), None);
        addresses.release(A, now);
        addresses.release(B, now);
        assert_eq!(
            [(); 3].map(|()| addresses.next_waiter(now)),
            [Some("begun"), Some("new"), None]
        );
        assert!(addresses.known.is_empty());
    }

    #[test]
    fn retry_after_is_honoured_within_its_bound() {
        for (asked, kept) in [(0, 1), (5, 5), (86_400, 30)] {
            let (mut addresses, now) = (AddressLimiter::new(1), Instant::now());
            addresses.back_off(A, Some(seconds(asked)), now);
            addresses.wait(A, (), false);
            let end = now + seconds(kept);
            assert!(addresses.has_free_permit(B, now));
            assert_eq!(addresses.next_waiter(end - Duration::from_millis(1)), None);
            assert_eq!(addresses.next_waiter(end), Some(()));
        }
    }

    #[test]
    fn the_queue_of_a_silent_address_is_let_go_in_the_end() {
        let (mut addresses, now) = (AddressLimiter::new(1), Instant::now());
        addresses.try_acquire(A, now);
        addresses.note_timeout(A, now);
        assert!(!addresses.is_given_up(A, now + GIVE_UP_AFTER));
        addresses.wait(A, (), false);
        assert_eq!(addresses.next_waiter(now + GIVE_UP_AFTER + seconds(1)), Some(()));
        addresses.clear_failures();
        assert!(!addresses.is_given_up(A, now + GIVE_UP_AFTER + seconds(1)));
    }

    #[test]
    fn our_own_pauses_double_until_an_answer_and_end_in_giving_up() {
        let (mut addresses, mut now) = (AddressLimiter::<()>::new(1), Instant::now());
        let pause = |addresses: &mut AddressLimiter<()>, now: &mut Instant| {
            addresses.back_off(A, None, *now);
            addresses.back_off(A, None, *now);
            let pause =
                (1..).find(|&pause| !addresses.is_paused(A, *now + seconds(pause))).unwrap();
            *now += seconds(pause);
            pause
        };
        assert_eq!([(); 5].map(|()| pause(&mut addresses, &mut now)), [1, 2, 4, 8, 8]);
        addresses.note_answer(A);
        assert_eq!(pause(&mut addresses, &mut now), 1);
        addresses.back_off(A, None, now + GIVE_UP_AFTER);
        addresses.wait(A, (), false);
        assert_eq!(addresses.next_waiter(now + GIVE_UP_AFTER), Some(()));
    }
}
