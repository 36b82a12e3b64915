//! `paddock import`: live groups in, NodeGroups that adopt them unchanged out.

use std::process::ExitCode;

use anyhow::{Context, anyhow};

use super::live::{self, Reading};
use super::output::{self, Tone};
use crate::controller::options::object_name;
use crate::import::{self, Destination, Imported, Live, TemplateUsers};
use crate::input::yaml;
use crate::model::{ExternalId, Group, State};
use crate::ports::cloud::{Access, Cloud, Connector, Urgency};

#[derive(clap::Args)]
pub struct Args {
    /// The EKS cluster
    #[arg(long, value_name = "NAME", value_parser = cluster_name)]
    cluster: String,
    /// Only this node group; may be repeated [default: all]
    #[arg(long = "node-group", value_name = "NAME")]
    node_groups: Vec<String>,
    /// The cluster's region [default: AWS_REGION, or the profile's]
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    /// The namespace to write into the manifests
    #[arg(long, short, value_name = "NAME", value_parser = object_name)]
    namespace: Option<String>,
    /// The ProviderConfig to write into the manifests
    #[arg(long, value_name = "NAME", value_parser = object_name)]
    provider_config: Option<String>,
    /// Write each launch template's content as launchTemplate.data, so that Paddock adopts the template too
    #[arg(long)]
    own_launch_templates: bool,
    #[command(flatten)]
    reading: Reading,
}

fn cluster_name(text: &str) -> Result<String, &'static str> {
    ExternalId::new(text, "any").map(|_| text.to_owned()).map_err(|_| "write the cluster's name, not its ARN")
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let access = Access { region: args.region.clone(), ..Access::default() };
    let cloud = args.reading.aws().await?.connect(&access, Urgency::Change).await?;
    let (cluster, place) = (&args.cluster, cloud.account_region());
    let listed = cloud.group_names(cluster).await?.with_context(|| {
        format!("there is no cluster {cluster} in the account {} and the region {}", place.account, place.region)
    })?;
    let mut names = if args.node_groups.is_empty() { listed.clone() } else { args.node_groups.clone() };
    names.sort();
    names.dedup();

    let (mut groups, mut failed) = (Vec::new(), false);
    for (name, read) in names.iter().zip(live::each("Reading", &names, |name| read(&*cloud, cluster, name)).await) {
        match read {
            Ok(live) if live.group.state() == State::Deleting => note(name, "it is being deleted, and is left out"),
            Ok(live) => groups.push(live),
            Err(error) => {
                output::error(format_args!("{name}: {error}"));
                failed = true;
            }
        }
    }

    let (namespace, provider_config) = (args.namespace.as_deref(), args.provider_config.as_deref());
    let users =
        if args.own_launch_templates { Some(template_users(&*cloud, cluster, &listed, &groups).await?) } else { None };
    let destination = Destination { region: &place.region, namespace, provider_config, template_users: users.as_ref() };
    let imported = import::manifests(&groups, &destination);
    output::text(&imported.iter().map(document).collect::<Vec<_>>().join("---\n"))?;
    for (live, imported) in groups.iter().zip(&imported) {
        imported.notes.iter().for_each(|text| note(live.group.id.name(), text));
    }
    output::remark(format_args!("Imported {} of {} node groups of {cluster}.", groups.len(), names.len()));
    list_dependencies(&groups);
    Ok(output::exit_code(failed, false))
}

async fn read(cloud: &dyn Cloud, cluster: &str, name: &str) -> anyhow::Result<Live> {
    let id = ExternalId::new(cluster, name).map_err(|_| anyhow!("no node group can have this name"))?;
    let group = cloud.group(&id).await?.with_context(|| format!("{cluster} has no such node group"))?;
    let template = match &group.config.launch_template {
        Some(template) => cloud.template_version(template).await,
        None => Ok(None),
    };
    Ok(Live { group, template })
}

/// It takes in the groups that are not imported too.
async fn template_users(
    cloud: &dyn Cloud,
    cluster: &str,
    listed: &[String],
    read: &[Live],
) -> anyhow::Result<TemplateUsers> {
    let mut groups: Vec<Group> = read.iter().map(|live| live.group.clone()).collect();
    let unread = listed.iter().filter(|name| read.iter().all(|live| live.group.id.name() != *name));
    for id in unread.filter_map(|name| ExternalId::new(cluster, name).ok()) {
        groups.extend(cloud.group(&id).await?.filter(|group| group.state() != State::Deleting));
    }
    let mut users = TemplateUsers::new();
    for group in groups {
        if let Some(id) = group.config.launch_template.and_then(|template| template.id) {
            users.entry(id).or_default().insert(group.id.name().into());
        }
    }
    Ok(users)
}

fn note(group: &str, text: &str) {
    output::labelled(Tone::Bold, "note: ", format_args!("{group}: {text}"));
}

/// The notes stay with the manifest as comments, since stderr is soon gone.
fn document(imported: &Imported) -> String {
    let comments = imported.notes.iter().map(|note| yaml::comment(&format!("Note: {}", output::escape(note))));
    comments.chain([yaml::document(&imported.manifest)]).collect()
}

fn list_dependencies(groups: &[Live]) {
    let dependencies = import::dependencies(groups);
    if !dependencies.is_empty() {
        output::labelled(Tone::Yellow, "The old tool must not destroy these when it lets go:", "");
    }
    for ((kind, id), users) in dependencies {
        output::remark(format_args!("  {kind} {id} (used by {})", Vec::from_iter(users).join(", ")));
    }
}
