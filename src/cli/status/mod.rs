//! `paddock status`: the fleet at a glance, from the NodeGroups' status alone.

mod row;
mod table;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow};
use jiff::Timestamp;
use serde::Serialize;

use self::row::Row;
use super::groups;
use super::output::{self, Format};
use crate::controller::options::object_name;
use crate::kubernetes::error::within;
use crate::kubernetes::rest::Object;
use crate::preview::Kubernetes;

/// How long the API server has for its first answer. The list itself may take longer.
const FIRST_ANSWER: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// The namespace [default: the context's]
    #[arg(long, short, value_name = "NAME", value_parser = object_name)]
    namespace: Option<String>,
    /// Show the groups of every namespace
    #[arg(long, short = 'A', conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Show only the groups with these labels, such as stage=prod
    #[arg(long, short = 'l', value_name = "SELECTOR")]
    selector: Option<String>,
    /// Show only the groups that lack their cluster's version or the newest release
    #[arg(long)]
    behind: bool,
    /// The kubeconfig's context of the controller's cluster [default: the current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The form of the result
    #[arg(long, short, value_enum, default_value_t)]
    output: Format,
}

#[derive(Default, Serialize)]
struct Report {
    /// Of all that were listed, whatever `--behind` leaves out.
    summary: Counts,
    groups: Vec<Row>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Counts {
    groups: usize,
    behind: usize,
    not_synced: usize,
    stalled: usize,
    degraded: usize,
    stale: usize,
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let kubernetes = groups::connect(args.context.clone()).await?;
    let namespace = args.namespace.as_deref().unwrap_or(kubernetes.client.default_namespace());
    let namespace = (!args.all_namespaces).then_some(namespace);
    let place = groups::place(namespace);

    let report = read(&kubernetes, namespace, &args)
        .await
        .with_context(|| format!("cannot list NodeGroups at {}", kubernetes.url))?;
    match args.output {
        Format::Json => output::json(&report)?,
        Format::Text if report.summary.groups == 0 => {
            let matching = args.selector.map(|selector| format!(" that matches {selector}")).unwrap_or_default();
            let advice = if args.all_namespaces { "" } else { "; for all namespaces, pass -A" };
            output::remark(format_args!("No NodeGroup{matching} in {place}{advice}"));
        }
        Format::Text => {
            output::rendered(&table::render(&report.groups, args.all_namespaces, Timestamp::now()))?;
            output::remark(report.summary.line());
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn read(kubernetes: &Kubernetes, namespace: Option<&str>, args: &Args) -> anyhow::Result<Report> {
    let (client, collection) = (&kubernetes.client, groups::collection(namespace));
    let explained = async |error| groups::explain(client, &error, namespace, "view").await;
    let probe = async { Ok(collection.probe(client, None).await) };
    if let Err(error) = within(FIRST_ANSWER, probe).await.map_err(|error| anyhow!("{error}"))? {
        return Err(explained(error).await.into());
    }

    let mut report = Report::default();
    let take = |object: Object<'_>| {
        let row = Row::from(object);
        report.summary.count(&row);
        if !args.behind || row.behind_since.is_some() {
            report.groups.push(row);
        }
    };
    if let Err(error) = collection.list_cached(client, args.selector.as_deref(), take).await {
        return Err(explained(error).await.into());
    }
    report.groups.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
    Ok(report)
}

impl Counts {
    fn count(&mut self, row: &Row) {
        self.groups += 1;
        self.behind += usize::from(row.behind_since.is_some());
        self.not_synced += usize::from(!row.synced);
        self.stalled += usize::from(row.stalled);
        self.degraded += usize::from(row.degraded);
        self.stale += usize::from(row.stale);
    }

    fn line(&self) -> String {
        let mut line =
            format!("{} group{}, {} behind", self.groups, if self.groups == 1 { "" } else { "s" }, self.behind);
        for (count, what) in [
            (self.not_synced, "not synced"),
            (self.stalled, "stalled"),
            (self.degraded, "degraded"),
            (self.stale, "stale (the controller has not seen the present spec)"),
        ] {
            line.extend((count > 0).then(|| format!(", {count} {what}")));
        }
        line
    }
}
