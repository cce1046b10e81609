//! Calls in flight from an event loop, each with a deadline and what to do with its reply.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::link::{CallError, Link, RawReply, RequestId, decode_reply};
use crate::protocol::Call;

/// Handles a reply with the loop's state `S` in hand.
pub type Continuation<S> = Box<dyn FnOnce(&mut S, RawReply)>;

pub struct Pending<S> {
    calls: HashMap<RequestId, InFlight<S>>,
}

struct InFlight<S> {
    sent: Instant,
    deadline: Duration,
    then: Continuation<S>,
}

impl<S> Default for Pending<S> {
    fn default() -> Self {
        Self { calls: HashMap::new() }
    }
}

impl<S> Pending<S> {
    pub fn send<C: Call>(
        &mut self,
        link: &Link,
        params: &C,
        deadline: Duration,
        then: impl FnOnce(&mut S, Result<C::Reply, CallError>) + 'static,
    ) -> RequestId {
        let id = link.send(params);
        let then = Box::new(move |state: &mut S, reply| then(state, decode_reply::<C>(reply)));
        self.add(id, deadline, then);
        id
    }

    /// Waits for the reply to a call that has just been sent.
    pub fn add(&mut self, id: RequestId, deadline: Duration, then: Continuation<S>) {
        self.calls.insert(id, InFlight { sent: Instant::now(), deadline, then });
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn take(&mut self, id: RequestId) -> Option<Continuation<S>> {
        self.calls.remove(&id).map(|call| call.then)
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.calls.values().map(|call| call.sent + call.deadline).min()
    }

    /// Cancels and returns one call whose deadline has passed.
    pub fn take_overdue(
        &mut self,
        link: &Link,
        now: Instant,
    ) -> Option<(Continuation<S>, CallError)> {
        let (id, call) =
            self.calls.extract_if(|_, call| call.sent + call.deadline <= now).next()?;
        link.cancel(id);
        Some((call.then, CallError::TimedOut(call.deadline)))
    }

    /// Every call, oldest first, for when the stream has ended.
    pub fn take_all(&mut self) -> Vec<Continuation<S>> {
        let mut calls: Vec<_> = self.calls.drain().map(|(_, call)| call).collect();
        calls.sort_by_key(|call| call.sent);
        calls.into_iter().map(|call| call.then).collect()
    }
}
