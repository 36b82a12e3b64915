//! `paddock plan`: what applying would do, with no write anywhere.

mod prune;
mod show;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{anyhow, ensure};
use indexmap::IndexMap;

use super::live::{self, Reading};
use super::output::{self, Tone};
use super::review::Review;
use crate::api::{NodeGroup, Reason};
use crate::controller::options::{installation_id, object_name};
use crate::engine::turns::Turns;
use crate::engine::{Observer, Settings};
use crate::kubernetes::catalogue::Catalogue;
use crate::kubernetes::sources::Direct;
use crate::ports::clock::SystemClock;
use crate::ports::objects::Key;
use crate::ports::owners::Owners;
use crate::preview::prune::Pruned;
use crate::preview::{self, Kubernetes, Preview};
use crate::validate::{self, Loaded};
use crate::workload::Clusters;

/// Stands in the owner tag where the ID is not known. No real ID looks like it.
const UNKNOWN_INSTALLATION: &str = "<installation>";

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The namespace of objects that name none [default: the context's]
    ///
    /// If it is given, --prune looks only there.
    #[arg(long, short, value_name = "NAME", value_parser = object_name)]
    namespace: Option<String>,
    /// Also show stored NodeGroups that the files no longer hold, as deletions
    #[arg(long, conflicts_with = "no_kubernetes")]
    prune: bool,
    /// Prune the NodeGroups with these labels, in any namespace or in --namespace
    ///
    /// With neither flag, --prune looks at all NodeGroups in the namespaces that the files name.
    #[arg(long, short = 'l', value_name = "SELECTOR", requires = "prune", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    selector: Option<String>,
    /// The kubeconfig's context of the controller's cluster [default: the current one]
    #[arg(long, value_name = "NAME", conflicts_with = "no_kubernetes")]
    context: Option<String>,
    /// Plan from the files and AWS alone, even if there is a kubeconfig
    #[arg(long)]
    no_kubernetes: bool,
    /// The controller's flag of this name [default: read from Kubernetes]
    ///
    /// It is read from a stored object's group, or else it is the UID of kube-system.
    #[arg(long, env = "PADDOCK_INSTALLATION_ID", value_name = "ID", value_parser = installation_id)]
    installation_id: Option<String>,
    /// The controller's flag of this name
    #[arg(long, env = "PADDOCK_REQUIRE_PROVIDER_CONFIG", value_parser = clap::builder::BoolishValueParser::new())]
    require_provider_config: bool,
    /// The controller's flag of this name
    #[arg(long, env = "PADDOCK_REFERENCE_KINDS", value_name = "FILE")]
    reference_kinds: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    review: Review,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let loaded = validate::load(&prune::paths(&args));
    if report_bad_input(&loaded) {
        // A plan of the rest could pass for the whole, and may lack a ConfigMap that it needs.
        return Ok(output::exit_code(true, false));
    }
    ensure!(
        args.prune || !loaded.node_groups.is_empty(),
        "found no NodeGroup of eks.paddock.dev; for other kinds, see `paddock convert`"
    );
    if let Some(wrapper) = loaded.others.iter().find(|other| preview::prune::wrapped_in(&other.root).is_some()) {
        let message = "the NodeGroup in this Object is not planned, so --fail-on cannot judge it; pass it by itself";
        ensure!(args.review.fail_on.is_empty(), wrapper.error(wrapper.root.span, message));
    }
    let catalogue = Catalogue::load(args.reference_kinds.as_deref())?;
    let advice = if args.prune { "" } else { "; to plan without it, pass --no-kubernetes" };
    let (objects, mut kubernetes) =
        as_applied(&args, loaded.node_groups).await.map_err(|error| anyhow!("Kubernetes: {error:#}{advice}"))?;
    let Pruned { objects: mut pruned, mut notes } = match args.prune {
        true => prune::find(&args, kubernetes.as_mut(), &objects, &loaded.others).await?,
        false => Pruned::default(),
    };

    let installation = match (&args.installation_id, &kubernetes) {
        (None, Some(kubernetes)) => kubernetes.installation_id().await,
        (given, _) => given.clone(),
    };
    let client = kubernetes.as_ref().map(|kubernetes| kubernetes.client.clone());
    let plans: Vec<&str> = objects.iter().filter_map(|object| object.spec.rollout_plan()).collect();
    let (fleet, unread_freezes) = preview::fleet::as_applied(client.as_ref(), &loaded.others, &plans).await;
    let kubernetes = kubernetes.map(Arc::new);
    let observer = Observer {
        settings: Settings {
            installation_id: installation.unwrap_or_else(|| UNKNOWN_INSTALLATION.into()),
            require_provider_config: args.require_provider_config,
            poll_interval: crate::aws::Options::default().poll_interval,
            time_scale: 1,
            forecasts: true,
        },
        workloads: Arc::new(Clusters::read_only()),
        clock: Arc::new(SystemClock),
        connector: Arc::new(args.reading.aws().await?),
        objects: Arc::new(Direct::new(client, catalogue, loaded.others.iter().map(|other| other.root.to_json()))),
        fleet: Arc::new(fleet),
        owners: kubernetes.clone().map(|kubernetes| kubernetes as Arc<dyn Owners>),
        // A turn changes when a roll starts, not whether.
        turns: Turns::new(usize::MAX),
    };
    kubernetes.iter().flat_map(|it| it.statuses()).for_each(|(key, status)| observer.turns.record(key, status));
    let assume = |all: &[NodeGroup]| {
        kubernetes.iter().for_each(|it| it.assumed.lock().extend(all.iter().map(|it| (Key::of(it), it.clone()))));
    };
    assume(&objects);
    assume(&pruned);
    let mut deletions = live::each("Pruning", &pruned, |object| Preview::of_deletion(object, &observer)).await;
    // An heir is planned as it would act once it has the offer.
    for (object, deletion) in pruned.iter_mut().zip(&deletions) {
        object.status.get_or_insert_default().handover.clone_from(&deletion.offer);
    }
    assume(&pruned);
    let mut previews = live::each("Planning", &objects, |object| Preview::of(object, &observer)).await;
    preview::follow_moves(&objects, &mut previews, &pruned, &mut deletions);
    preview::flag_rivals(&mut previews);
    previews.append(&mut deletions);

    notes.extend(unread_freezes.map(|cause| format!("planned without the cluster's Freezes: {cause}")));
    let lacks_kubernetes = advise(&args, &previews, kubernetes.is_some(), &mut notes);
    let report = show::report(&previews, notes, lacks_kubernetes);
    args.review.conclude(&report, || show::text(&report, &previews), || show::json(&previews))
}

/// What only the controller would refuse is left to the plan, which knows the real values.
fn report_bad_input(loaded: &Loaded) -> bool {
    let refused: Vec<_> = loaded.findings.iter().filter(|finding| finding.fault.stops_a_plan()).collect();
    let shown = loaded.warnings.iter().chain(refused.iter().copied());
    shown.for_each(|finding| output::rendered_remark(&super::validate::render(finding)));
    let errors: Vec<_> = loaded.errors.iter().chain(&loaded.unrendered).collect();
    errors.iter().for_each(output::error);
    !refused.is_empty() || !errors.is_empty()
}

/// The objects as `kubectl apply` would leave them, and the cluster that they would be in.
async fn as_applied(args: &Args, written: Vec<NodeGroup>) -> anyhow::Result<(Vec<NodeGroup>, Option<Kubernetes>)> {
    let mut kubernetes = if args.no_kubernetes { None } else { Kubernetes::find(args.context.clone()).await? };
    let of_context = kubernetes.as_ref().map(|kubernetes| kubernetes.client.default_namespace());
    let namespace = args.namespace.as_deref().or(of_context).unwrap_or("default").to_owned();
    let mut objects = IndexMap::new();
    for mut object in written {
        object.metadata.namespace.take_if(|namespace| namespace.is_empty());
        object.metadata.namespace.get_or_insert_with(|| namespace.clone());
        let key = Key::of(&object);
        if objects.insert(key.clone(), object).is_some() {
            output::labelled(Tone::Yellow, "warning: ", format_args!("{key} is given again; the last one counts"));
        }
    }
    if let Some(kubernetes) = &mut kubernetes {
        for namespace in objects.keys().map(|key| &key.namespace).collect::<BTreeSet<_>>() {
            kubernetes.load(namespace).await?;
        }
        objects.values_mut().for_each(|object| kubernetes.complete(object));
    }
    Ok((objects.into_values().collect(), kubernetes))
}

/// Says what this run could not see. True if the plan is incomplete for want of Kubernetes.
fn advise(args: &Args, previews: &[Preview], has_kubernetes: bool, notes: &mut Vec<String>) -> bool {
    let holds = || previews.iter().flat_map(|preview| &preview.holds);
    let mut note = |text: &str| notes.push(text.to_owned());
    let has_other_owner = previews.iter().any(|preview| preview.meets_another_owner);
    if has_other_owner && args.installation_id.is_none() {
        note("if that owner is this same object, pass the part before its first / as --installation-id");
    }
    if has_other_owner && has_kubernetes {
        note(
            "if that owner was renamed or moved, --prune shows what it does to the group, given a --selector or a --namespace that takes it in",
        );
    }
    if has_kubernetes {
        return false;
    }
    note("planned without Kubernetes: only the objects in these files were seen, and no stored status");
    let waits = [Reason::WaitingForReference, Reason::WaitingForParameter, Reason::WaitingForProviderConfig];
    holds().any(|hold| waits.contains(&hold.reason))
}
