//! A thread that does the same thing again and again.

use std::{
    sync::mpsc::{RecvTimeoutError, Sender, channel},
    thread::{self, JoinHandle},
    time::Duration,
};

/// Dropping it waits for the round that is under way.
pub(super) struct Worker(Option<(Sender<()>, JoinHandle<()>)>);

impl Worker {
    pub fn every(pause: Duration, mut round: impl FnMut() + Send + 'static) -> Self {
        let (alive, stop) = channel();
        let work = move || {
            while stop.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                round();
            }
        };
        Self(Some((alive, thread::spawn(work))))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.0.take() {
            drop(alive);
            _ = thread.join();
        }
    }
}
