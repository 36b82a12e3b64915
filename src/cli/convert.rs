//! `paddock convert`: other tools' node groups in, NodeGroups out.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::output::{self, Tone};
use crate::aws::{self, Aws, DeployedStack};
use crate::controller::options::object_name;
use crate::convert::{self, Conversion, Level, Object, Options, Place, Remark};
use crate::input::{self, yaml};
use crate::model::checks::Problem;
use crate::ports::cloud::Access;
use crate::validate;

#[derive(clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required_unless_present = "stack")]
    paths: Vec<PathBuf>,
    /// A deployed stack that gives parameters and physical names, and without PATH the template
    #[arg(long, value_name = "NAME")]
    stack: Option<String>,
    /// The region of groups whose source names none, and of the stack
    ///
    /// The default for a stack is AWS_REGION, or the profile's.
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    /// The ProviderConfig of groups whose source names none
    #[arg(long, value_name = "NAME", value_parser = object_name)]
    provider_config: Option<String>,
    /// Print the blocks that make Terraform let go of the groups, in place of the manifests
    #[arg(long, conflicts_with = "stack")]
    let_go: bool,
    #[command(flatten)]
    values: Values,
}

/// What `convert` and `diff` may be told beside their files.
#[derive(clap::Args)]
pub struct Values {
    /// The value of a template parameter, logical ID, attribute or variable; may be repeated
    #[arg(long = "parameter", short, value_name = "NAME=VALUE", value_parser = name_and_value)]
    parameters: Vec<(String, String)>,
    /// The namespace of objects whose source names none
    #[arg(long, short)]
    namespace: Option<String>,
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Values {
    /// What was given on the command line beats what is `known` otherwise.
    pub fn options(&self, known: Vec<(String, String)>) -> Options {
        Options::new(known.into_iter().chain(self.parameters.iter().cloned()), self.namespace.clone())
    }

    pub fn name_unused(&self, options: &Options) {
        for (name, _) in self.parameters.iter().filter(|(name, _)| !options.was_used(name)) {
            output::labelled(Tone::Yellow, "warning: ", format_args!("nothing in the input uses --parameter {name}"));
        }
    }
}

pub async fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut input = input::read_sources(&args.paths);
    let mut known = Vec::new();
    if let Some(name) = &args.stack {
        let stack = deployed(name, args.region.clone()).await?;
        if args.paths.is_empty() {
            input.documents = input::parse(name, stack.template.as_bytes())?;
        }
        known = values_of(stack);
    }
    known.extend(args.region.clone().map(|region| ("AWS::Region".to_owned(), region)));
    let has_place = args.region.is_some() || args.provider_config.is_some();
    let options = args.values.options(known).at(Place { region: args.region, provider_config: args.provider_config });
    let mut conversion = convert::convert(&input.documents, &options);
    conversion.objects.iter_mut().for_each(check);
    if args.let_go {
        return print_let_go(&input.errors, &conversion);
    }
    if has_place && !conversion.objects.iter().all(Object::is_node_group) {
        output::labelled(Tone::Yellow, "warning: ", "--region and --provider-config do not change a Composition");
    }

    let documents: Vec<_> = conversion.objects.iter().map(document).collect();
    output::text(&documents.join("---\n"))?;
    let mut remarks: Vec<_> = conversion.objects.iter().flat_map(|o| &o.remarks).chain(&conversion.remarks).collect();
    let mut told = HashSet::new();
    remarks.retain(|remark| told.insert(remark.about.to_string()));
    remarks.iter().copied().for_each(tell);
    args.values.name_unused(&options);
    let errors: Vec<_> = input.errors.iter().chain(&conversion.errors).collect();
    errors.iter().for_each(output::error);

    let is_incomplete = remarks.iter().any(|remark| remark.level == Level::Incomplete);
    if documents.is_empty() && errors.is_empty() && !is_incomplete {
        anyhow::bail!(
            "found no node group of Terraform, CloudFormation, eksctl, Crossplane, ACK, Cluster API or the AWS CLI to convert"
        );
    }
    if !conversion.let_go.is_empty() {
        let heading = "Once Paddock has taken over, these make Terraform let go (--let-go prints them alone):";
        output::labelled(Tone::Yellow, heading, "");
        conversion.let_go.iter().flat_map(|group| group.lines()).for_each(output::remark);
    }
    if !documents.is_empty() {
        let complete = conversion.objects.iter().filter(|object| object.shortcomings().next().is_none()).count();
        let is_unread = !errors.is_empty() || conversion.unread().next().is_some();
        let rest = if is_unread { "; part of the input was not converted" } else { "" };
        output::remark(format_args!("{complete} complete, {} incomplete{rest}", documents.len() - complete));
    }
    Ok(output::exit_code(!errors.is_empty(), is_incomplete))
}

fn print_let_go(unread: &[input::Error], conversion: &Conversion) -> anyhow::Result<ExitCode> {
    let lines = |lines: Vec<String>| lines.iter().map(|line| output::escape(line) + "\n").collect::<String>();
    output::text(&conversion.let_go.iter().map(|group| lines(group.lines())).collect::<Vec<_>>().join("\n"))?;
    // A group whose manifest only observes would be left with no manager.
    let shortcomings =
        conversion.objects.iter().flat_map(|object| &object.remarks).filter(|it| it.level == Level::Incomplete);
    let remarks: Vec<_> = shortcomings.chain(&conversion.remarks).collect();
    remarks.iter().copied().for_each(tell);
    let errors: Vec<_> = unread.iter().chain(&conversion.errors).collect();
    errors.iter().for_each(output::error);
    anyhow::ensure!(!conversion.let_go.is_empty() || !errors.is_empty(), "found no node group in a Terraform state");
    Ok(output::exit_code(!errors.is_empty(), remarks.iter().any(|it| it.level == Level::Incomplete)))
}

async fn deployed(name: &str, region: Option<String>) -> anyhow::Result<DeployedStack> {
    let aws = Aws::load(aws::Options::default()).await?;
    let stack = aws.stack(&Access { region, ..Access::default() }, name).await;
    stack
        .with_context(|| format!("cannot read the stack {name}"))?
        .with_context(|| format!("there is no stack named {name}; check the account and --region"))
}

/// Under the names that `--parameter` takes.
fn values_of(stack: DeployedStack) -> Vec<(String, String)> {
    let pseudo = [
        ("StackName", stack.name),
        ("StackId", stack.id),
        ("Partition", stack.place.partition),
        ("AccountId", stack.place.account),
        ("Region", stack.place.region),
    ];
    let pseudo = pseudo.map(|(name, value)| (format!("AWS::{name}"), value));
    let resolved = stack.resolved_parameters.into_iter().map(|(name, value)| (format!("{name}.Value"), value));
    stack.physical_ids.into_iter().chain(stack.parameters).chain(resolved).chain(pseudo).collect()
}

/// A source may hold what its own tool would refuse too, such as a placeholder that nobody filled in.
fn check(object: &mut Object) {
    let is_due = object.is_node_group() && object.shortcomings().next().is_none();
    let Some(origin) = object.groups.first().map(|group| group.origin.clone()).filter(|_| is_due) else { return };
    for Problem { path, message } in validate::problems(&object.manifest) {
        let message = format!("{}: the result would be refused at {path}: {message}", origin.message);
        object.fall_short(input::Error { message, ..origin.clone() });
    }
}

fn tell(remark: &Remark) {
    match remark.level {
        Level::Note => output::labelled(Tone::Bold, "note: ", &remark.about),
        Level::Incomplete => output::labelled(Tone::Yellow, "incomplete: ", &remark.about),
    }
}

/// What is missing stays with the manifest as comments, since stderr is soon gone.
fn document(object: &Object) -> String {
    let missing: BTreeSet<_> =
        object.shortcomings().map(|about| format!("- {}", output::escape(&about.message))).collect();
    let which = if object.is_node_group() { "managementPolicies" } else { "any managementPolicies of [Observe]" };
    let heading = (!missing.is_empty()).then(|| format!("Incomplete. Settle these points, then change {which}:"));
    heading.iter().chain(&missing).map(|line| yaml::comment(line)).collect::<String>()
        + &yaml::document(&object.manifest)
}
