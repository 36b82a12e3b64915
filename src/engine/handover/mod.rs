//! The reads behind a handover. The giver finds its heir and writes an offer into its own status; the heir reads that, and
//! tags the groups. The offer and the delete are both writes to that status, so only one of them can stand.
//!
//! - The heir may be in any shard. Its adoption settings are not asked.
//! - If the deletion had begun to drain, the nodes are opened again. Pods that have moved stay where they are.
//! - If the heir goes before it has tagged anything, the deletion waits another poll interval and goes on.
//! - If EKS is deleting one of a replacement's two groups, that ends first.
//! - If the heir takes one group of two and is then removed by force, the other stays in AWS, with a Warning.
//! - A template that no group runs yet is not handed over. It is deleted, or stays under `Orphan`.

mod giver;
mod heir;

use super::Observer;
use crate::api::{Hold, NodeGroup, NodeGroupStatus, Reason, tag};
use crate::model::Group;
use crate::model::owner::{is_named_after, shares_its_stem};
use crate::ports::objects::Key;
use crate::ports::store;

impl Observer {
    async fn sibling(&self, of: &NodeGroup, name: &str) -> Result<Option<NodeGroup>, Hold> {
        let Some(owners) = &self.owners else { return Ok(None) };
        owners.get(&Key { name: name.into(), ..Key::of(of) }).await.map_err(|error| unread(name, error))
    }
}

fn unread(what: &str, error: store::Error) -> Hold {
    Reason::WaitingForHandover.because(format!("cannot read {what}, to see whether this is a rename: {error}"))
}

/// The names by which a spec can mean `group`. `status` is that of its owner.
fn names_of(group: &Group, status: &NodeGroupStatus) -> Vec<String> {
    let name = group.id.name();
    let own = status.identity.iter().map(|it| (&it.node_group_name, &it.base_name));
    let records = own.chain(status.successor.iter().map(|it| (&it.name, &it.base_name)));
    let recorded = records.filter(|(recorded, _)| *recorded == name).filter_map(|(_, base)| base.as_deref());
    // Only a successor has a suffix. Any other name may merely look as if it had one.
    let replaced = group.tag(tag::REPLACES);
    let stem = name.rsplit_once('-').map(|(stem, _)| stem).filter(|stem| !shares_its_stem(stem));
    let is_base = |base: &&str| is_named_after(name, base) && replaced.is_some_and(|it| is_named_after(it, base));
    let is_current = status.identity.as_ref().is_some_and(|it| it.node_group_name == name);
    let recorded = recorded.chain(status.memory.awaited_name.as_deref().filter(|_| is_current));
    [name].into_iter().chain(recorded).chain(stem.into_iter().chain(replaced).filter(is_base)).map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use paddock_dev::json::Doc;

    use super::*;
    use crate::engine::testing::group;

    #[test]
    fn a_group_answers_to_the_name_that_a_replacement_has_changed_or_will_give() {
        let recorded = "successor: {name: web-0a1b2c, baseName: web}";
        let awaited =
            "{identity: {account: '1', region: r, clusterName: c, nodeGroupName: api}, memory: {awaitedName: web}}";
        for (name, replaces, status, is_web) in [
            ("web", None, "{}", true),
            ("web-0a1b2c", Some("web"), "{}", true),
            ("web-0a1b2c", Some("web-ffffff"), "{}", true),
            ("web-0a1b2c", None, recorded, true),
            ("web-0a1b2c", None, "{}", false),
            ("api", None, awaited, true),
            ("web-0a1b2c", Some("api"), "{}", false),
            ("web-spot", Some("web"), recorded, false),
        ] {
            let tags = replaces.map(|old| format!("tags: {{{}: {old}}}", tag::REPLACES)).unwrap_or_default();
            let names = names_of(&group(name, &tags), &serde_json::from_value(status.value()).unwrap());
            assert_eq!(names.contains(&"web".into()), is_web, "{name} {replaces:?} {status}");
        }
    }
}
