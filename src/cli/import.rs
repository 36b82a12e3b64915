//! `paddock import`: live groups in, NodeGroups that adopt them unchanged out.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};

use super::live::{self, Reading};
use super::output::{self, Tone};
use crate::controller::options::object_name;
use crate::import::{self, Destination, Imported, Live, Naming, TemplateUsers};
use crate::input::yaml;
use crate::model::{ExternalId, Group, State};
use crate::ports::cloud::{Access, Cloud, Connector, Urgency};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub struct Args {
    /// The EKS cluster; may be repeated, and objects are then named CLUSTER.GROUP
    #[arg(long = "cluster", value_name = "NAME", value_parser = cluster_name, group = "which")]
    clusters: Vec<String>,
    /// Every cluster of the account and region; objects are named CLUSTER.GROUP
    #[arg(long, group = "which")]
    all_clusters: bool,
    /// Only this group, in each cluster that has it, or CLUSTER:NAME; may be repeated
    #[arg(long = "node-group", value_name = "NAME")]
    node_groups: Vec<String>,
    /// The clusters' region [default: AWS_REGION, or the profile's]
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    /// The namespace to write into the manifests
    #[arg(long, short, value_name = "NAME", value_parser = object_name)]
    namespace: Option<String>,
    /// The ProviderConfig to write into the manifests
    #[arg(long, value_name = "NAME", value_parser = object_name)]
    provider_config: Option<String>,
    /// Write each launch template's content as launchTemplate.data, so that it is adopted too
    #[arg(long)]
    own_launch_templates: bool,
    #[command(flatten)]
    reading: Reading,
}

fn cluster_name(text: &str) -> Result<String, &'static str> {
    match ExternalId::new(text, "any") {
        Ok(_) => Ok(text.to_owned()),
        Err(_) if text.contains(',') => Err("repeat --cluster for each cluster"),
        Err(_) => Err("write the cluster's name, not its ARN"),
    }
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let access = Access { region: args.region.clone(), ..Access::default() };
    let cloud = args.reading.aws().await?.connect(&access, Urgency::Change).await?;
    let named = if args.all_clusters { cloud.cluster_names().await? } else { args.clusters.clone() };
    let clusters = BTreeSet::from_iter(named);
    ensure!(!clusters.is_empty(), "there is no cluster in {}", place(&*cloud));
    // By the flags alone, so that no name changes when a cluster comes or goes.
    let naming = if args.all_clusters || clusters.len() > 1 { Naming::ClusterAndGroup } else { Naming::Group };

    let wanted = args.node_groups.iter().map(String::as_str).collect();
    let reader = Reader { cloud: &*cloud, naming, wanted, own_launch_templates: args.own_launch_templates };
    let mut found = Found::default();
    for cluster in &clusters {
        match reader.cluster(cluster).await {
            Ok(more) => found.add(more),
            Err(error) if naming == Naming::Group => return Err(error),
            Err(error) => found.fail(format_args!("{cluster} is left out: {error:#}")),
        }
    }
    for name in reader.wanted.iter().filter(|name| !found.matched.contains(**name)).collect::<Vec<_>>() {
        found.fail(format_args!("{name}: no cluster that was read has such a node group"));
    }

    let destination = Destination {
        naming,
        region: &cloud.account_region().region,
        namespace: args.namespace.as_deref(),
        provider_config: args.provider_config.as_deref(),
        template_users: args.own_launch_templates.then_some(&found.template_users),
    };
    let imported = import::manifests(&found.groups, &destination);
    output::text(&imported.iter().map(document).collect::<Vec<_>>().join("---\n"))?;
    for (live, imported) in found.groups.iter().zip(&imported) {
        imported.notes.iter().for_each(|text| note(&naming.label(&live.group.id), text));
    }
    let source = match clusters.first() {
        Some(only) if clusters.len() == 1 => format!("of {only}"),
        _ => format!("in {} of {} clusters", found.clusters, clusters.len()),
    };
    output::remark(format_args!("Imported {} of {} node groups {source}.", found.groups.len(), found.chosen));
    list_dependencies(&found.groups, naming);
    Ok(output::exit_code(found.failed, false))
}

fn place(cloud: &dyn Cloud) -> String {
    let place = cloud.account_region();
    format!("the account {} and the region {}", place.account, place.region)
}

/// What some clusters gave.
#[derive(Default)]
struct Found {
    clusters: usize,
    /// How many groups were to be read.
    chosen: usize,
    groups: Vec<Live>,
    /// The values of `--node-group` that chose a group.
    matched: BTreeSet<String>,
    template_users: TemplateUsers,
    failed: bool,
}

impl Found {
    fn add(&mut self, more: Self) {
        self.clusters += more.clusters;
        self.chosen += more.chosen;
        self.groups.extend(more.groups);
        self.matched.extend(more.matched);
        more.template_users
            .into_iter()
            .for_each(|(id, users)| self.template_users.entry(id).or_default().extend(users));
        self.failed |= more.failed;
    }

    fn fail(&mut self, message: impl std::fmt::Display) {
        output::error(message);
        self.failed = true;
    }
}

struct Reader<'a> {
    cloud: &'a dyn Cloud,
    naming: Naming,
    /// The values of `--node-group`.
    wanted: BTreeSet<&'a str>,
    own_launch_templates: bool,
}

impl Reader<'_> {
    /// A group that cannot be read is reported, and the others go on.
    async fn cluster(&self, cluster: &str) -> anyhow::Result<Found> {
        let listed = self.cloud.group_names(cluster).await?;
        let listed = listed.with_context(|| format!("there is no cluster {cluster} in {}", place(self.cloud)))?;
        let listed: BTreeSet<&str> = listed.iter().map(String::as_str).collect();
        let choices = self.choices(cluster, &listed);
        let names =
            if self.wanted.is_empty() { listed.clone() } else { choices.iter().map(|(_, name)| *name).collect() };
        let names = Vec::from_iter(names);

        let matched = choices.iter().map(|(value, _)| (*value).to_owned()).collect();
        let mut found = Found { clusters: 1, chosen: names.len(), matched, ..Found::default() };
        for (name, read) in names.iter().zip(live::each("Reading", &names, |name| self.group(cluster, name)).await) {
            let label = ExternalId::new(cluster, name).map_or_else(|_| (*name).to_owned(), |id| self.naming.label(&id));
            match read {
                Ok(live) if live.group.state() == State::Deleting => {
                    note(&label, "it is being deleted, and is left out")
                }
                Ok(live) => found.groups.push(live),
                Err(error) => found.fail(format_args!("{label}: {error}")),
            }
        }
        if self.own_launch_templates {
            found.template_users = self.template_users(cluster, listed, &found.groups).await?;
        }
        Ok(found)
    }

    /// The values of `--node-group` that concern this cluster, each with its group's name.
    fn choices(&self, cluster: &str, listed: &BTreeSet<&str>) -> Vec<(&str, &str)> {
        let choice = |value| match str::split_once(value, ':') {
            Some((of, name)) if of == cluster => Some((value, name)),
            _ => (self.naming == Naming::Group || listed.contains(value)).then_some((value, value)),
        };
        self.wanted.iter().copied().filter_map(choice).collect()
    }

    async fn group(&self, cluster: &str, name: &str) -> anyhow::Result<Live> {
        let id = ExternalId::new(cluster, name).map_err(|_| anyhow!("no node group can have this name"))?;
        let group = self.cloud.group(&id).await?.with_context(|| format!("{cluster} has no such node group"))?;
        let template = match &group.config.launch_template {
            Some(template) => self.cloud.template_version(template).await,
            None => Ok(None),
        };
        Ok(Live { group, template })
    }

    /// It takes in the groups that are not imported too.
    async fn template_users(
        &self,
        cluster: &str,
        listed: BTreeSet<&str>,
        read: &[Live],
    ) -> anyhow::Result<TemplateUsers> {
        let mut groups: Vec<Group> = read.iter().map(|live| live.group.clone()).collect();
        let read: BTreeSet<&str> = read.iter().map(|live| live.group.id.name()).collect();
        for id in listed.difference(&read).filter_map(|name| ExternalId::new(cluster, name).ok()) {
            groups.extend(self.cloud.group(&id).await?.filter(|group| group.state() != State::Deleting));
        }
        let mut users = TemplateUsers::new();
        for group in groups {
            if let Some(id) = group.config.launch_template.and_then(|template| template.id) {
                users.entry(id).or_default().insert(group.id);
            }
        }
        Ok(users)
    }
}

fn note(group: &str, text: &str) {
    output::labelled(Tone::Bold, "note: ", format_args!("{group}: {text}"));
}

/// The notes stay with the manifest as comments, since stderr is soon gone.
fn document(imported: &Imported) -> String {
    let comments = imported.notes.iter().map(|note| yaml::comment(&format!("Note: {}", output::escape(note))));
    comments.chain([yaml::document(&imported.manifest)]).collect()
}

fn list_dependencies(groups: &[Live], naming: Naming) {
    let dependencies = import::dependencies(groups);
    if !dependencies.is_empty() {
        output::labelled(Tone::Yellow, "The old tool must not destroy these when it lets go:", "");
    }
    for ((kind, id), users) in dependencies {
        let users: Vec<_> = users.into_iter().map(|id| naming.label(id)).collect();
        output::remark(format_args!("  {kind} {id} (used by {})", users.join(", ")));
    }
}
