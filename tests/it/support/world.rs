//! One test's surroundings: a namespace, a simulated AWS and a controller.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, LazyLock, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use paddock_dev::{harness::Launch, sim::Server};

use super::pool::{self, Pool};
use super::{ControlPlane, Controller, Kube, PADDOCK, Proxy, Scratch, Sim, Verdict, WorkloadCluster};

pub const POLL_INTERVAL: Duration = Duration::from_millis(200);

static IDLE: Pool<ControlPlane> = Pool::new();

/// The control plane that tests share, with Paddock's CRDs. Give cluster-scoped objects names of your own.
pub fn shared_plane() -> Arc<ControlPlane> {
    static PLANE: LazyLock<Arc<ControlPlane>> = LazyLock::new(|| Arc::new(ControlPlane::start().unwrap()));
    PLANE.clone()
}

pub struct World {
    /// Account 111122223333 in eu-north-1, with the cluster `prod` at 1.33 and three subnets.
    pub aws: Sim,
    /// An administrator in this world's namespace.
    pub kube: Kube,
    pub namespace: String,
    pub plane: Arc<ControlPlane>,
    /// The controller's way to the API server.
    pub proxy: Proxy,
    pub scratch: Scratch,
    pub(super) kubeconfig: PathBuf,
    controller: OnceLock<Controller>,
    pub(super) cluster: OnceLock<WorkloadCluster>,
    aws_server: Server,
    setup: Setup,
}

/// How a [`World`] differs from the usual one.
#[must_use]
#[derive(Default)]
pub struct Setup {
    plane: Option<Arc<ControlPlane>>,
    /// The plane serves another test afterwards.
    is_plane_lent: bool,
    namespace: Option<String>,
    binary: Option<PathBuf>,
    /// Flags with their values, or `None` for those taken away.
    flags: Vec<(String, Option<String>)>,
    env: Vec<(String, String)>,
}

impl Setup {
    /// Adds or overrides a flag of `paddock run`. A switch has the value "".
    pub fn flag(mut self, name: &str, value: &str) -> Self {
        self.flags.push((name.into(), Some(value.into())));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.flags.push((name.into(), None));
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// A control plane of its own, for a test that restarts it or changes CRDs or RBAC.
    pub fn private_plane(self) -> Self {
        self.plane(Arc::new(ControlPlane::start().unwrap()))
    }

    /// A controller for every namespace, on a plane that has no object of Paddock's kinds and no other test meanwhile.
    pub fn cluster_wide(self) -> Self {
        let idle = IDLE.take().inspect(|plane| pool::clear(plane));
        let plane = idle.unwrap_or_else(|| Arc::new(ControlPlane::start().unwrap()));
        Self { is_plane_lent: true, ..self.plane(plane) }.without("--namespace")
    }

    pub fn plane(self, plane: Arc<ControlPlane>) -> Self {
        Self { plane: Some(plane), is_plane_lent: false, ..self }
    }

    /// For objects whose owner tag is fixed. No other test may use the name.
    pub fn namespace(self, name: &str) -> Self {
        Self { namespace: Some(name.into()), ..self }
    }

    /// Another build of the controller.
    pub fn binary(self, path: PathBuf) -> Self {
        Self { binary: Some(path), ..self }
    }

    pub fn start(self) -> World {
        let world = self.idle();
        world.run();
        world
    }

    /// With no controller until [`World::run`].
    pub fn idle(self) -> World {
        static WORLDS: AtomicUsize = AtomicUsize::new(0);
        let plane = self.plane.clone().unwrap_or_else(shared_plane);
        let numbered = || format!("world-{}", WORLDS.fetch_add(1, Ordering::Relaxed));
        let namespace = self.namespace.clone().unwrap_or_else(numbered);
        let kubeconfig = plane.admin_kubeconfig(&namespace).unwrap();
        let aws = Sim::default().seeded();
        World {
            aws_server: aws.serve().unwrap(),
            aws,
            kube: plane.admin().create_namespace(&namespace).unwrap(),
            namespace,
            plane,
            proxy: Proxy::start(&kubeconfig).unwrap(),
            scratch: Scratch::new().unwrap(),
            kubeconfig,
            controller: OnceLock::new(),
            cluster: OnceLock::new(),
            setup: self,
        }
    }
}

impl World {
    pub fn setup() -> Setup {
        Setup::default()
    }

    pub fn start() -> Self {
        Self::setup().start()
    }

    /// With no controller until [`World::run`].
    pub fn idle() -> Self {
        Self::setup().idle()
    }

    /// Starts the controller, or kills it and starts it again.
    pub fn run(&self) {
        match self.controller.get() {
            Some(controller) => controller.restart().unwrap(),
            None => drop(self.controller.set(self.launch(self.proxy.kubeconfig()).start().unwrap())),
        }
    }

    pub fn controller(&self) -> &Controller {
        self.controller.get().expect("a controller that was started")
    }

    pub(super) fn started_controller(&self) -> Option<&Controller> {
        self.controller.get()
    }

    /// How this world's controller is started; edit it and `start` it for another replica.
    /// A minute of its built-in pauses passes in a second.
    pub fn launch(&self, kubeconfig: &Path) -> Launch {
        let poll_interval = format!("{}ms", POLL_INTERVAL.as_millis());
        let mut flags = vec![
            ("--namespace", self.namespace.as_str()),
            ("--poll-interval", &poll_interval),
            ("--aws-rate-limit", "1000"),
            ("--installation-id", "test"),
            ("--time-scale", "60"),
        ];
        for (name, value) in &self.setup.flags {
            flags.retain(|(it, _)| it != name);
            flags.extend(value.as_deref().map(|value| (name.as_str(), value)));
        }
        let flags = flags.into_iter().flat_map(|(name, value)| [name, value]).filter(|it| !it.is_empty());
        let args = ["run"].into_iter().chain(flags).map(str::to_owned).collect();
        let binary = self.setup.binary.clone().unwrap_or_else(|| PADDOCK.into());
        Launch { binary, args, env: self.environment(kubeconfig) }
    }

    /// What points a process at this world's AWS, and at Kubernetes by `kubeconfig`.
    pub fn environment(&self, kubeconfig: &Path) -> Vec<(String, String)> {
        let mut env = self.aws.environment(&self.aws_server);
        env.push(("KUBECONFIG".into(), kubeconfig.display().to_string()));
        env.extend(self.setup.env.iter().cloned());
        env
    }

    /// The value of the tag `paddock.dev/owner` on the group of this object.
    pub fn owner_tag(&self, name: &str) -> String {
        format!("test/{}/{name}", self.namespace)
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.report());
        }
        if let Some(controller) = self.controller.get() {
            controller.kill();
        }
        // A hook may hold the very thing that holds it.
        self.aws.hook(|_, _| Verdict::Proceed);
        self.proxy.hook(|_, _| Verdict::Proceed);
        self.give_back_cluster();
        IDLE.give_back((self.setup.is_plane_lent && !std::thread::panicking()).then(|| self.plane.clone()));
        if !std::thread::panicking() {
            crate::install::iam::assert_allowed(self.aws.actions());
        }
    }
}
