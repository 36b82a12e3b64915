//! What `aws eks describe-nodegroup` prints.

use super::draft::Draft;
use super::schema::Renames;
use super::value::Field;
use super::{Context, Format, Level, echoes, kubernetes};
use crate::input::{Document, Node};

const RENAMES: Renames =
    &[("nodeRole", "nodeRoleArn"), ("subnets", "subnetIds"), ("sourceSecurityGroups", "sourceSecurityGroupIds")];

/// What describes the group's condition, and is no setting.
const READINGS: [&str; 5] = ["status", "health", "createdAt", "modifiedAt", "resources"];

/// The groups in a reply, in what `--query nodegroup` leaves of one, or in a list of either.
pub fn groups(root: &Node) -> Vec<&Node> {
    let replies = root.as_list().unwrap_or(std::slice::from_ref(root));
    let groups = replies.iter().map(|reply| reply.get("nodegroup").unwrap_or(reply));
    groups.filter(|group| ["nodegroupName", "clusterName"].iter().all(|key| group.text_at(key).is_some())).collect()
}

pub fn convert(document: &Document, node: &Node, context: &mut Context<'_>) {
    let value = kubernetes::read(node, None);
    let name = value.at("nodegroupName");
    if value.at("status").as_text() == Some("DELETING") {
        let message = format!("{name}: passed over, since it is being deleted");
        return context.done.remark(Level::Note, document.error(node.span, message));
    }
    let mut draft = Draft::new(document, Format::Described, Field { key: name.clone(), value, span: node.span });
    draft.renames = RENAMES;
    draft.name_object(&name.to_string(), context);
    draft.leave_unmanaged(&echoes::LIVE_VALUES, "the group may have moved on since this was printed");
    READINGS.iter().for_each(|reading| _ = draft.take(reading));
    let arn = draft.take("nodegroupArn").map(|arn| arn.value).unwrap_or_default();
    draft.carry_rest("spec.forProvider");
    draft.identify(&arn);
    echoes::drop(&mut draft);
    context.done.objects.push(draft.finish());
}
