//! A pass that panics, against a real API server. No input is known to cause one, so here the way to AWS does.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use paddock_dev::harness::{ControlPlane, Kube};
use paddock_dev::json::Doc;
use paddock_dev::sim::Sim;
use paddock_dev::status::{check_status, is_true, reason};

use super::super::cache::Cache;
use super::super::events::Events;
use super::super::metrics::Gauges;
use super::super::schedule::{Pauses, Schedule};
use super::super::scheduler::Scheduler;
use super::*;
use crate::aws::{Aws, Options};
use crate::controller::node_group::Context;
use crate::engine::Observer;
use crate::kubernetes::catalogue::Catalogue;
use crate::kubernetes::liveness::Liveness;
use crate::kubernetes::path::Collection;
use crate::kubernetes::sources::Watched;
use crate::ports::cloud::{self, Access, Cloud, Connector};

struct Buggy(AtomicBool, Aws);

#[async_trait]
impl Connector for Buggy {
    async fn connect(&self, access: &Access, urgency: Urgency) -> cloud::Result<Arc<dyn Cloud>> {
        assert!(!self.0.load(Ordering::Relaxed), "a bug");
        self.1.connect(access, urgency).await
    }
}

fn workers(client: kube::Client, observer: Observer) -> Arc<Workers> {
    let pauses = Pauses { poll_interval: Duration::from_secs(60), time_scale: 1 };
    let scheduler =
        Arc::new(Scheduler::new(Schedule::new(pauses, 10.0, 1, Instant::now(), fastrand::Rng::with_seed(1))));
    let (cache, liveness) = (Arc::<Cache>::default(), Arc::new(Liveness::new(1)));
    let gauges = Gauges { cache: cache.clone(), scheduler: scheduler.clone(), fence: Arc::default() };
    gauges.fence.open();
    let store = Arc::new(KubeStore {
        client: client.clone(),
        cache: cache.clone(),
        events: Events::new(client.clone(), "test"),
        scheduler: scheduler.clone(),
    });
    let sources = Watched::start(client.clone(), None, Catalogue::load(None).unwrap(), &liveness, Arc::new(|_| ()));
    let (collection, context) = (Collection::of::<NodeGroup>(), Context { observer, store: store.clone() });
    let catch_up = Default::default();
    let fleet =
        Fleet { client, collection, liveness, selector: None, pauses, cache, catch_up, scheduler, sources, context };
    Arc::new(Workers::new(fleet, store, Arc::new(Metrics::new(gauges, pauses.forget_place()))))
}

/// On a stack like that of the controller's main thread: unoptimised, a pass needs nearly all of a test's.
#[test]
fn a_panic_shows_in_status_and_metrics_until_a_pass_ends() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(move || runtime.block_on(pass_with_a_bug_and_without())).unwrap().join().unwrap();
}

async fn pass_with_a_bug_and_without() {
    let (plane, sim) = (ControlPlane::start().unwrap(), Sim::default().seeded());
    sim.add_group("workers", "");
    let kube = plane.admin();
    let manifest = "{apiVersion: eks.paddock.dev/v1alpha1, kind: NodeGroup, metadata: {name: workers},
                     spec: {managementPolicies: [Observe], forProvider: {clusterName: prod}}}";
    kube.apply(&manifest.value()).unwrap();
    let connector = Arc::new(Buggy(AtomicBool::new(false), Aws::simulated(Options::default(), &sim)));
    // A client of its own: this thread drives its connections, and blocks while `kube` waits.
    let client = Kube::connect(&plane.admin_kubeconfig("default").unwrap()).unwrap().client();
    let workers = workers(client, Observer { connector: connector.clone(), ..Observer::simulated(&sim, []) });
    let key = Arc::new(Key { namespace: "default".into(), name: "workers".into() });
    workers.fleet.cache.watched(Arc::new(workers.store.read(&key).await.unwrap()));

    for (has_bug, expected, panics) in [(false, "InSync", 0), (true, "InternalError", 1), (false, "InSync", 1)] {
        connector.0.store(has_bug, Ordering::Relaxed);
        workers.clone().work(key.clone(), Urgency::Poll).await;
        let group = kube.get("workers").unwrap().unwrap();
        check_status(&group);
        assert_eq!((reason(&group), is_true(&group, "Stalled")), (expected, has_bug));
        let metrics = workers.metrics.render().unwrap().into_text();
        assert!(metrics.contains(&format!("paddock_pass_panics_total {panics}\n")), "{metrics}");
        assert_eq!(metrics.contains("paddock_nodegroup_stalled{"), has_bug);
    }
}
