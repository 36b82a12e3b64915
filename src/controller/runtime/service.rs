//! The controller's life: start, lead or stand by, and stop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context as _;
use futures::future::OptionFuture;
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::{info, warn};

use super::cache::Cache;
use super::catch_up::CatchUp;
use super::cluster::{self, Cluster};
use super::events::Events;
use super::fleet::{Fleet, Position};
use super::http::Endpoints;
use super::kube_store::KubeStore;
use super::lease::{Elector, Fence, Wait};
use super::metrics::{Gauges, Metrics};
use super::schedule::{Pauses, Schedule};
use super::scheduler::Scheduler;
use super::workers::Workers;
use crate::aws::{self, Aws};
use crate::controller::node_group::Context;
use crate::controller::options::Options;
use crate::controller::rollout_plan;
use crate::engine::turns::Turns;
use crate::engine::{Observer, Settings};
use crate::kubernetes::catalogue::Catalogue;
use crate::kubernetes::liveness::Liveness;
use crate::kubernetes::owners::StoredOwners;
use crate::kubernetes::sources::{Watched, WatchedFleet};
use crate::ports::clock::SystemClock;
use crate::workload::Clusters;

/// How long passes, and then Events, get to finish at a stop. Cutting a pass short is safe, and only costs a retry.
const GRACE: Duration = Duration::from_secs(2);
/// How long the first pass waits for the kinds that groups can refer to.
const SOURCES_DEADLINE: Duration = Duration::from_secs(30);

pub struct Controller {
    workers: Arc<Workers>,
    endpoints: Arc<Endpoints>,
    fence: Arc<Fence>,
    elector: Option<Elector>,
    plans: Plans,
    running: JoinSet<()>,
}

struct Plans {
    watched: Arc<WatchedFleet>,
    /// An installation that is limited to a namespace obeys plans, and serves none.
    server: Option<rollout_plan::Server>,
}

impl Controller {
    pub async fn start(options: &Options) -> anyhow::Result<Self> {
        let catalogue = Catalogue::load(options.reference_kinds.as_deref())?;
        let listener = TcpListener::bind(options.listen)
            .await
            .with_context(|| format!("cannot listen on {}; choose another address with --listen", options.listen))?;
        let address = listener.local_addr()?;

        let pauses = Pauses { poll_interval: options.poll_interval, time_scale: options.time_scale };
        let (rate_limit, concurrency) = (options.aws_rate_limit, options.concurrency.into());
        let schedule = Schedule::new(pauses, rate_limit, concurrency, Instant::now(), fastrand::Rng::new());
        let scheduler = Arc::new(Scheduler::new(schedule));
        let (cache, fence) = (Arc::<Cache>::default(), Arc::<Fence>::default());
        let gauges = Gauges { cache: cache.clone(), scheduler: scheduler.clone(), fence: fence.clone() };
        let metrics = Arc::new(Metrics::new(gauges, pauses.forget_place()));
        let liveness = Arc::new(Liveness::new(options.time_scale));
        let endpoints = Endpoints::serve(listener, metrics.clone(), liveness.clone());

        let Cluster { client, node_groups, installation_id } = cluster::connect(options).await?;
        super::installation::check(&client, options.namespace.as_deref()).await?;
        info!(version = env!("CARGO_PKG_VERSION"), %address, installation_id, "started");

        let instance = ["POD_NAME", "HOSTNAME"].iter().find_map(|name| std::env::var(name).ok());
        let instance = instance.filter(|name| !name.is_empty()).unwrap_or_else(|| "paddock".into());
        let elector = options.leader_elect.then(|| {
            let namespace = options.lease_namespace.as_deref().unwrap_or(client.default_namespace());
            Elector::new(client.clone(), namespace, options.lease_name(), &instance, fence.clone(), options.time_scale)
        });

        let events = Events::new(client.clone(), &instance);
        let store =
            Arc::new(KubeStore { client: client.clone(), cache: cache.clone(), events, scheduler: scheduler.clone() });
        let waker = scheduler.clone();
        let wake = Arc::new(move |key| waker.wake(&key));
        let sources = Watched::start(client.clone(), options.namespace.clone(), catalogue, &liveness, wake);
        let (groups, waker) = (cache.clone(), scheduler.clone());
        let wake = move |changed| super::waking::wake(changed, &groups, &waker);
        let watched = WatchedFleet::start(client.clone(), &liveness, options.poll_interval, wake);
        let server = options.namespace.is_none().then(|| rollout_plan::Server {
            client: client.clone(),
            fleet: watched.clone(),
            liveness: liveness.clone(),
            selector: options.watch_selector.clone(),
            time_scale: options.time_scale,
        });
        tokio::spawn(liveness.clone().judge(client.clone()));
        let groups = cache.clone();
        let awaiting = Box::new(move |namespace: &str, group: &str| groups.awaiting(namespace, group));
        let observer = Observer {
            settings: Settings {
                installation_id,
                require_provider_config: options.require_provider_config,
                poll_interval: options.poll_interval,
                time_scale: options.time_scale,
                forecasts: false,
            },
            workloads: Arc::new(clusters(fence.clone(), metrics.clone())),
            clock: Arc::new(SystemClock),
            connector: Arc::new(connector(options, fence.clone(), scheduler.clone(), metrics.clone()).await?),
            objects: sources.clone(),
            fleet: watched.clone(),
            owners: Some(Arc::new(StoredOwners::new(client.clone(), options.poll_interval, awaiting))),
            turns: Turns::new(options.max_concurrent_rollouts),
        };
        let context = Context { observer, store: store.clone() };
        let (collection, selector, catch_up) = (node_groups, options.watch_selector.clone(), CatchUp::default());
        let fleet =
            Fleet { client, collection, liveness, selector, pauses, cache, catch_up, scheduler, sources, context };
        let workers = Arc::new(Workers::new(fleet, store, metrics));
        Ok(Self { workers, endpoints, fence, elector, plans: Plans { watched, server }, running: JoinSet::new() })
    }

    /// Works for ever. Cancel it, and then call [`Self::stop`].
    pub async fn run(&mut self) -> std::convert::Infallible {
        let Self { workers, endpoints, fence, elector, plans, running } = self;
        let Some(elector) = elector else {
            fence.open();
            return lead(workers, Position::Start, plans, endpoints, running).await;
        };
        loop {
            let (mut position, has_rival) = (Position::Start, Notify::new());
            // A standby watches too, so that taking over needs no list. An upgrade stops the old pod once it is ready.
            let stand_by = async {
                has_rival.notified().await;
                workers.fleet.watch(&mut position, || endpoints.set_ready()).await
            };
            let wait = tokio::select! {
                wait = elector.acquire(|| has_rival.notify_one()) => wait,
                never = stand_by => return never,
            };
            if wait == Wait::Won {
                tokio::select! {
                    () = elector.hold() => {}
                    never = lead(workers, position, plans, endpoints, running) => return never,
                }
            }
            // What follows an outage starts from a fresh list, since etcd may have been restored meanwhile.
            running.shutdown().await;
            workers.fleet.clear();
        }
    }

    pub async fn stop(mut self) {
        _ = timeout(GRACE, async { while self.running.join_next().await.is_some() {} }).await;
        self.fence.close();
        self.running.shutdown().await;
        if let Some(elector) = &self.elector {
            elector.release().await;
        }
        _ = timeout(GRACE, self.workers.store.events.flushed()).await;
    }
}

async fn lead(
    workers: &Arc<Workers>,
    watched: Position,
    plans: &Plans,
    endpoints: &Endpoints,
    running: &mut JoinSet<()>,
) -> std::convert::Infallible {
    let (mut position, listed) = (workers.fleet.take_over(watched).await, Notify::new());
    let work = async {
        let sources = futures::future::join(workers.fleet.sources.ready(), plans.watched.ready());
        if timeout(SOURCES_DEADLINE, sources).await.is_err() {
            warn!("some kinds that groups can refer to are not listed yet; groups that need them will wait");
        }
        listed.notified().await;
        endpoints.set_ready();
        workers.run(running).await
    };
    tokio::select! {
        never = workers.fleet.watch(&mut position, || listed.notify_one()) => never,
        never = work => never,
        Some(never) = OptionFuture::from(plans.server.as_ref().map(|server| Box::pin(server.run()))) => never,
    }
}

fn clusters(fence: Arc<Fence>, metrics: Arc<Metrics>) -> Clusters {
    Clusters { fence: Arc::new(move || fence.is_open()), observer: Arc::new(move |answer| metrics.evicted(answer)) }
}

async fn connector(
    options: &Options,
    fence: Arc<Fence>,
    scheduler: Arc<Scheduler>,
    metrics: Arc<Metrics>,
) -> anyhow::Result<Aws> {
    let observer = move |call: aws::Call| {
        scheduler.called(&call.place);
        metrics.called(&call);
    };
    Aws::load(aws::Options {
        rate_limit: options.aws_rate_limit,
        poll_interval: options.poll_interval,
        time_scale: options.time_scale,
        fence: Arc::new(move || fence.is_open()),
        observer: Arc::new(observer),
    })
    .await
}
