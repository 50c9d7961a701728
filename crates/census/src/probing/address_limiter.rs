//! Politeness by address, since thousands of names can share one server: seats, pauses after a 429,
//! and a queue in which domains wait without holding up the others.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};
use std::net::IpAddr;
use std::time::{Duration, Instant};

/// The longest that an address is left alone at a time. A site that asks for longer is not asked
/// again.
pub(crate) const MAX_PAUSE: Duration = Duration::from_secs(30);
/// Without a Retry-After, the pause doubles from the first to the last of these.
const BACKOFF_RANGE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(8)];
/// An address that has given nothing but 429 or silence for this long is not waited for.
const GIVE_UP_AFTER: Duration = Duration::from_secs(300);

pub(crate) struct AddressLimiter<T> {
    permits: usize,
    /// Only those in use, waited for or paused.
    known: HashMap<IpAddr, AddressState<T>>,
    /// Those whose queue may be able to move.
    to_check: VecDeque<IpAddr>,
    pause_ends: BinaryHeap<Reverse<(Instant, IpAddr)>>,
}

struct AddressState<T> {
    permits_in_use: usize,
    queue: VecDeque<T>,
    paused_until: Option<Instant>,
    /// Since when it has given only 429 or silence, and for how many pauses.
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
        !self.has_permit(address, now)
            && self
                .known
                .get(&address)
                .and_then(|known| known.failing_since)
                .is_some_and(|(since, _)| now - since > GIVE_UP_AFTER)
    }

    pub(crate) fn has_permit(&self, address: IpAddr, now: Instant) -> bool {
        !self.is_paused(address, now)
            && self.known.get(&address).is_none_or(|known| known.permits_in_use < self.permits)
    }

    pub(crate) fn try_acquire(&mut self, address: IpAddr, now: Instant) -> bool {
        let has_permit = self.has_permit(address, now);
        if has_permit {
            self.entry(address).permits_in_use += 1;
        }
        has_permit
    }

    pub(crate) fn release(&mut self, address: IpAddr, now: Instant) {
        self.entry(address).permits_in_use -= 1;
        self.wake_or_forget(address, now);
    }

    /// Takes note of a 429, and gives the pause that it costs.
    pub(crate) fn back_off(
        &mut self,
        address: IpAddr,
        retry_after: Option<Duration>,
        now: Instant,
    ) -> Duration {
        // Requests that were under way together count as one refusal.
        let is_new = !self.is_paused(address, now);
        let known = self.entry(address);
        let (_, pauses) = known.failing_since.get_or_insert((now, 0));
        *pauses += u32::from(is_new);
        let own = BACKOFF_RANGE[0]
            .saturating_mul(1 << pauses.saturating_sub(1).min(8))
            .min(BACKOFF_RANGE[1]);
        let pause = retry_after.unwrap_or(own).clamp(BACKOFF_RANGE[0], MAX_PAUSE);
        self.pause(address, pause, now);
        pause
    }

    /// Also for a 429 that another worker met.
    pub(crate) fn pause(&mut self, address: IpAddr, length: Duration, now: Instant) {
        let (known, end) = (self.entry(address), now + length.min(MAX_PAUSE));
        known.paused_until = known.paused_until.max(Some(end));
        self.pause_ends.push(Reverse((end, address)));
        self.to_check.push_back(address);
    }

    /// Takes note of a connection that was neither accepted nor refused.
    pub(crate) fn note_silence(&mut self, address: IpAddr, now: Instant) {
        self.entry(address).failing_since.get_or_insert((now, 0));
    }

    /// After an outage of ours, which was no address's silence.
    pub(crate) fn clear_failures(&mut self) {
        self.known.values_mut().for_each(|known| known.failing_since = None);
    }

    /// Takes note of any other answer.
    pub(crate) fn note_answer(&mut self, address: IpAddr) {
        self.entry(address).failing_since = None;
    }

    /// One that has begun goes first, so that a host's scarce requests finish domains.
    pub(crate) fn wait(&mut self, address: IpAddr, waiter: T, has_begun: bool) {
        let queue = &mut self.entry(address).queue;
        if has_begun {
            queue.push_front(waiter)
        } else {
            queue.push_back(waiter)
        }
        self.to_check.push_back(address);
    }

    /// One whose address has a seat for it now, or is hopeless. The seat is not taken.
    pub(crate) fn next_waiter(&mut self, now: Instant) -> Option<T> {
        while let Some(&Reverse((end, address))) = self.pause_ends.peek()
            && end <= now
        {
            self.pause_ends.pop();
            self.wake_or_forget(address, now);
        }
        while let Some(address) = self.to_check.pop_front() {
            if !self.has_permit(address, now) && !self.is_given_up(address, now) {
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

    /// Lets its queue move or, if nothing is left to remember, forgets it.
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
            assert!(addresses.has_permit(B, now));
            assert_eq!(addresses.next_waiter(end - Duration::from_millis(1)), None);
            assert_eq!(addresses.next_waiter(end), Some(()));
        }
    }

    #[test]
    fn the_queue_of_a_silent_address_is_let_go_in_the_end() {
        let (mut addresses, now) = (AddressLimiter::new(1), Instant::now());
        addresses.try_acquire(A, now);
        addresses.note_silence(A, now);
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
