//! `aws_eks_node_group`, with its `aws_autoscaling_group_tag`s.

use super::state::{Action, Instance};
use crate::convert::draft::Draft;
use crate::convert::schema::Renames;
use crate::convert::value::{Field, Value};
use crate::convert::{Context, Format, Level, Object, Options, echoes, kubernetes};
use crate::input::{Document, Node};
use crate::model::{self, digest};

const RENAMES: Renames = &[("taint", "taints")];
const RECORDED: &str = "state records such values whether or not anyone wrote them";

/// What says which group it is. The ID and the ARN repeat these, and are never marked as sensitive.
const NAMES: [&str; 5] = ["arn", "id", "region", "cluster_name", "node_group_name"];
/// What is unknown in a plan only because nobody wrote it.
const COMPUTED: [&str; 16] = [
    "ami_type",
    "arn",
    "capacity_type",
    "disk_size",
    "id",
    "instance_types",
    "name",
    "node_group_name_prefix",
    "node_repair_config",
    "region",
    "release_version",
    "resources",
    "status",
    "tags_all",
    "update_config",
    "version",
];

pub fn convert(
    document: &Document,
    group: &Instance<'_>,
    tags: &[&Instance<'_>],
    template: Option<&Instance<'_>>,
    context: &mut Context<'_>,
) -> Object {
    let id = group.address.to_string();
    let mut value = without_unset(&kubernetes::read(group.values, None));
    if let Some(unknown) = group.unknown {
        let is_new = matches!(group.action, Action::Create | Action::Replace);
        value = Unknowns { group: &id, is_new, options: context.options }.fill("", value, unknown);
    }
    let mut draft = Draft::new(document, Format::Terraform, Field { key: id.as_str().into(), value, span: group.span });
    draft.renames = RENAMES;
    // A generated name ends in 26 digits.
    let name = ["node_group_name_prefix", "node_group_name"].map(|key| draft.peek(key));
    draft.name_object(name.iter().find_map(Value::as_text).unwrap_or(&id), context);

    warn_of_what_is_pending(&mut draft, group.action);
    hide_sensitive(&mut draft, group);
    leave_out_what_is_recorded(&mut draft);
    remember_template(&mut draft, template);
    carry_tags(&mut draft, tags);
    if !draft.peek("warm_pool_config").is_absent() {
        draft.set("spec.forProvider.warmPoolConfig.enabled", true);
    }
    for (attribute, affects) in [("node_group_name_prefix", Some(model::Field::NodeGroupName)), ("timeouts", None)] {
        let value = draft.take(attribute).map(|field| field.value).unwrap_or_default();
        draft.remember_harmless(attribute, &value, affects);
    }
    let [arn, id, ..] = ["arn", "id", "status", "resources"].map(|key| draft.take(key).map(|field| field.value));
    draft.carry_rest("spec.forProvider");
    [arn, id].iter().flatten().for_each(|id| draft.identify(id));
    draft.ask_for("nodeGroupName", context.options);
    echoes::drop(&mut draft);
    draft.finish()
}

/// The provider writes what is unset as null, `""`, `0`, `false`, `[]` or `{}`.
fn without_unset(value: &Value) -> Value {
    let keep = |field: &Field| {
        let value = match field.key.as_text().unwrap_or_default() {
            "labels" | "tags" | "tags_all" if !field.value.fields().is_empty() => field.value.clone(),
            "min_size" | "desired_size" | "max_group_prepared_capacity" => field.value.clone(),
            "enabled" | "reuse_on_scale_in" => field.value.clone(),
            "value" | "key" if field.value.as_text() != Some("") => field.value.clone(),
            key if key.ends_with("name") && field.value.as_text() != Some("") => field.value.clone(),
            _ => without_unset(&field.value),
        };
        Field { value, ..field.clone() }
    };
    let tidied = match value {
        Value::Map(fields) => Value::map(fields.iter().map(keep)),
        Value::List(items) => Value::list(items.iter().map(without_unset)),
        Value::Text(text) if matches!(&**text, "" | "0" | "false") => Value::Absent,
        other => other.clone(),
    };
    let is_empty =
        matches!(tidied, Value::Map(_) | Value::List(_)) && tidied.fields().len() + tidied.items().len() == 0;
    if is_empty { Value::Absent } else { tidied }
}

/// Gives each value that a plan does not know yet a name that `--parameter` takes.
struct Unknowns<'a> {
    group: &'a str,
    is_new: bool,
    options: &'a Options,
}

impl Unknowns<'_> {
    fn fill(&self, path: &str, value: Value, marks: &Node) -> Value {
        if marks.as_text() == Some("true") {
            return self.options.lookup(&format!("{}{path}", self.group));
        }
        if marks.is_map() {
            let known = value.fields().iter().filter(|field| marks.get(&field.key.to_string()).is_none()).cloned();
            let is_wanted = |name: &str, marks: &Node| {
                let is_computed = COMPUTED.contains(&name) && (path.is_empty() || name == "name");
                let is_version = ["version", "release_version"].contains(&name) && !self.is_new;
                marks.as_text() != Some("true") || !is_computed || is_version
            };
            let by_name: std::collections::HashMap<_, _> =
                value.fields().iter().map(|it| (it.key.to_string(), it)).collect();
            let marked = marks.entries().filter(|mark| is_wanted(&mark.name, &mark.value)).map(|mark| {
                let field = by_name.get(&*mark.name);
                let inner = field.map(|field| field.value.clone()).unwrap_or_default();
                let value = self.fill(&format!("{path}.{}", mark.name), inner, &mark.value);
                Field { key: mark.name.as_ref().into(), value, span: field.map_or(mark.key.span, |field| field.span) }
            });
            let filled = Value::map(known.chain(marked));
            return if filled.fields().is_empty() { Value::Absent } else { filled };
        }
        if !super::state::holds_true(marks) {
            return value;
        }
        // An unknown item of a list of texts is null among the values, and so has been dropped from them.
        let mut known = value.items().iter().cloned();
        Value::list(marks.items().iter().enumerate().map(|(index, marks)| {
            let item = if marks.as_text() == Some("true") { None } else { known.next() };
            self.fill(&format!("{path}[{index}]"), item.unwrap_or_default(), marks)
        }))
    }
}

fn warn_of_what_is_pending(draft: &mut Draft<'_>, action: Action) {
    if action == Action::Tainted {
        draft.remember("tainted", &"true".into(), Some(model::Field::NodeGroupName));
    }
    let (level, message) = match action {
        Action::Create => (Level::Note, "the plan creates it, so Paddock would create it instead"),
        Action::Update | Action::Replace => {
            (Level::Incomplete, "the plan changes it, so this is not what runs; apply the plan, or convert the state")
        }
        Action::Tainted => {
            (Level::Note, "it is tainted, so Terraform's next apply replaces it; untaint it or let it go first")
        }
        Action::Keep | Action::Destroy | Action::Forget | Action::Deposed => return,
    };
    draft.remark(level, draft.span, message);
}

fn hide_sensitive(draft: &mut Draft<'_>, group: &Instance<'_>) {
    let mut hidden: Vec<_> = group.sensitive.iter().copied().filter(|name| !NAMES.contains(name)).collect();
    // The provider copies `tags` there without their marks.
    hidden.extend(group.sensitive.contains("tags").then_some("tags_all"));
    hidden.sort_unstable();
    for name in hidden {
        let Some(field) = draft.take(name) else { continue };
        let affects = crate::convert::schema::field_named(&name.replace('_', ""), RENAMES);
        // The template's block holds both what replaces the group and what rolls it.
        let affects = affects.filter(|field| *field != model::Field::LaunchTemplate);
        draft.leave_out(Level::Note, &Field { value: concealed(&field.value), ..field }, affects, "it is sensitive");
    }
}

/// Enough for `diff` to see a change.
fn concealed(value: &Value) -> Value {
    Value::call("Digest", digest(&value.to_string(), 6).into())
}

fn leave_out_what_is_recorded(draft: &mut Draft<'_>) {
    draft.leave_unmanaged(&echoes::LIVE_VALUES, RECORDED);
    let block = |name: &str| draft.peek(name).items().first().map(Value::to_string).unwrap_or_default();
    let defaults = [
        (
            "updateConfig",
            block("update_config"),
            &[r#"{max_unavailable: "1"}"#, r#"{max_unavailable: "1", update_strategy: "DEFAULT"}"#][..],
        ),
        ("nodeRepairConfig", block("node_repair_config"), &[r#"{enabled: "false"}"#]),
    ];
    // Any other value than EKS's default is one that someone chose.
    for (path, recorded, defaults) in defaults {
        if defaults.contains(&recorded.as_str()) {
            draft.leave_unmanaged(&[path], RECORDED);
        }
    }
}

/// The state has the template's latest version, which the group runs only if it follows it.
fn remember_template(draft: &mut Draft<'_>, template: Option<&Instance<'_>>) {
    let Some(template) = template else { return };
    let attributes = without_unset(&kubernetes::read(template.values, None));
    let is_content = |field: &&Field| {
        let others =
            ["arn", "id", "name", "name_prefix", "region", "tags", "tags_all", "latest_version", "default_version"];
        !others.contains(&field.key.as_text().unwrap_or_default())
    };
    let content = Value::map(attributes.fields().iter().filter(is_content).cloned());
    let version = draft.peek("launch_template").items().first().map(|block| block.at("version")).unwrap_or_default();
    let follows = version.as_text().is_none_or(|version| version.starts_with('$'));
    draft.remember_harmless(
        "aws_launch_template",
        &concealed(&content),
        follows.then_some(model::Field::LaunchTemplateData),
    );
    if !attributes.at("instance_type").is_absent() {
        draft.omit("instance_types", Some(model::Field::InstanceTypes), "the launch template has the type");
    }
}

fn carry_tags(draft: &mut Draft<'_>, on_scaling_group: &[&Instance<'_>]) {
    // `tags_all` has the provider's default tags too.
    ["tags_all", "tags"].iter().for_each(|attribute| draft.carry(attribute, "spec.forProvider.tags"));
    let mut tags = Vec::new();
    for tag in on_scaling_group {
        let value = tag.values.at("tag[0]").map(|block| kubernetes::read(block, None)).unwrap_or_default();
        if tag.sensitive.is_empty() && !tag.unknown.and_then(|it| it.get("tag")).is_some_and(super::state::holds_true) {
            tags.push(value);
        } else {
            let field = Field { key: tag.address.to_string().into(), value: concealed(&value), span: tag.span };
            let why = "it is sensitive, or not known yet";
            draft.leave_out(Level::Note, &field, Some(model::Field::AutoScalingGroupTags), why);
        }
    }
    tags.sort_by_cached_key(|tag| tag.at("key").to_string());
    tags.dedup_by_key(|tag| tag.to_string());
    draft.derive("spec.forProvider.autoScalingGroupTags", Value::list(tags));
}
