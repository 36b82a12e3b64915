use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub create_takes: Duration,
    pub config_takes: Duration,
    pub roll_takes: Duration,
    pub delete_takes: Duration,
    /// How long an instance that is launched after its group's creation stays Pending.
    pub launch_takes: Duration,
    /// How long an instance that is terminated by its ID stays Terminating.
    pub terminate_takes: Duration,
    /// How long EKS's `desiredSize` lags a size that an autoscaler sets.
    pub size_lags: Duration,
    /// Added to every reply that is served over HTTP.
    pub latency: Duration,
    /// The most items in a page of any list, where the service's own limit is not lower.
    pub page_size: usize,
    pub groups_per_cluster: usize,
    /// The longest life of assumed credentials.
    pub session_lasts: Duration,
    /// Whether deleting a group that is CREATING, UPDATING or DELETING gets a 409. EKS may do either.
    pub refuse_busy_delete: bool,
    /// Without it there are only counters, and no call log or history.
    pub keep_log: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            create_takes: Duration::from_millis(300),
            config_takes: Duration::from_millis(100),
            roll_takes: Duration::from_millis(300),
            delete_takes: Duration::from_millis(300),
            launch_takes: Duration::ZERO,
            terminate_takes: Duration::from_secs(1),
            size_lags: Duration::ZERO,
            latency: Duration::ZERO,
            page_size: usize::MAX,
            groups_per_cluster: 30,
            session_lasts: Duration::from_secs(3600),
            refuse_busy_delete: true,
            keep_log: true,
        }
    }
}

impl Settings {
    /// Gives every transition the same duration.
    pub fn transitions_take(&mut self, time: Duration) {
        self.create_takes = time;
        self.config_takes = time;
        self.roll_takes = time;
        self.delete_takes = time;
    }
}
