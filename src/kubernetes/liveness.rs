//! Whether every watch still makes progress: an event, a bookmark, a whole list, or an end at its time.

use std::sync::{Arc, Weak};
use std::time::Duration;

use kube::Client;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout};
use tracing::{error, info};

/// How long one watch request lasts, so even a quiet one makes progress this often.
const WATCH_TIME: Duration = Duration::from_secs(290);
const LONGEST_STANDSTILL: Duration = Duration::from_mins(15);
const CHECK_EVERY: Duration = Duration::from_secs(30);
const ANSWER_DEADLINE: Duration = Duration::from_secs(5);
/// The API server counts a watch's time in whole seconds.
const MOST_TIME_SCALE: u32 = 60;

pub struct Liveness {
    time_scale: u32,
    watches: Mutex<Vec<Weak<Progress>>>,
    stopped: Mutex<Vec<String>>,
}

struct Progress {
    title: String,
    at: Mutex<Instant>,
}

/// A watch is judged for as long as its pulse exists.
pub struct Pulse {
    progress: Arc<Progress>,
    time_scale: u32,
}

impl Pulse {
    pub fn beat(&self) {
        *self.progress.at.lock() = Instant::now();
    }

    pub fn watch_time(&self) -> Duration {
        WATCH_TIME / self.time_scale
    }
}

impl Liveness {
    pub fn new(time_scale: u32) -> Self {
        Self { time_scale: time_scale.min(MOST_TIME_SCALE), watches: Mutex::default(), stopped: Mutex::default() }
    }

    pub fn pulse(&self, title: &str) -> Pulse {
        let progress = Arc::new(Progress { title: title.into(), at: Mutex::new(Instant::now()) });
        self.watches.lock().push(Arc::downgrade(&progress));
        Pulse { progress, time_scale: self.time_scale }
    }

    /// The kinds whose watch has stopped.
    pub fn stopped(&self) -> Vec<String> {
        self.stopped.lock().clone()
    }

    /// Time counts only while the API server answers: a restart would not end an outage.
    pub async fn judge(self: Arc<Self>, client: Client) {
        let limit = LONGEST_STANDSTILL / self.time_scale;
        loop {
            sleep(CHECK_EVERY / self.time_scale).await;
            if !self.still_for(limit / 2).is_empty() && !answers(&client).await {
                self.still_for(Duration::ZERO).iter().for_each(|watch| *watch.at.lock() = Instant::now());
            }
            let stopped: Vec<_> = self.still_for(limit).iter().map(|watch| watch.title.clone()).collect();
            match std::mem::replace(&mut *self.stopped.lock(), stopped.clone()) {
                before if before == stopped => {}
                _ if stopped.is_empty() => info!("every watch makes progress again"),
                _ => {
                    error!(kinds = stopped.join(", "), "a watch has made no progress for {limit:?}, so /healthz fails")
                }
            }
        }
    }

    fn still_for(&self, time: Duration) -> Vec<Arc<Progress>> {
        let mut watches = self.watches.lock();
        watches.retain(|watch| watch.strong_count() > 0);
        watches.iter().filter_map(Weak::upgrade).filter(|watch| watch.at.lock().elapsed() >= time).collect()
    }
}

/// Readiness includes etcd, without which no list is answered.
async fn answers(client: &Client) -> bool {
    let Ok(request) = http::Request::get("/readyz").body(Vec::new()) else { return false };
    matches!(timeout(ANSWER_DEADLINE, client.request_text(request)).await, Ok(Ok(_)))
}
