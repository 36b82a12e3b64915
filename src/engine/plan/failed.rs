//! A group that EKS failed to create. It may be serving pods all the same.

use jiff::Timestamp;

use super::Action;
use super::attempt::{MOST_TRIES, TO_TRY_NOW, describe};
use super::compare::Diff;
use super::facts::Flow;
use super::gate::Disruption;
use super::planner::Planner;
use super::time::doubled;
use crate::api::memory::{Attempt, AttemptState, Memory};
use crate::api::{Hold, Reason, tag};
use crate::engine::record;
use crate::model::{Config, ExternalId, Field, Group, State, digest};

/// Health issues that are EKS's own, so that another try may well succeed.
const PASSING_ISSUES: [&str; 2] = ["IamThrottling", "InternalFailure"];
/// Nodes boot the same whatever these hold.
const CANNOT_MEND: [Field; 4] =
    [Field::Tags, Field::AutoScalingGroupTags, Field::UpdateConfig, Field::NodeRepairConfig];
/// Tells `spec_hash` from the hash that the first release stored in the same place.
const HASH_PREFIX: &str = "v2:";

/// Why another try could end differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    None,
    /// The issues will pass, and the pause before the next try lasts until then.
    Later(Timestamp),
    Passed,
    Edit,
    Request,
}

impl Cause {
    pub fn is_due(self) -> bool {
        matches!(self, Self::Passed | Self::Edit | Self::Request)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Remedy {
    Leave,
    /// Delete it, and then make it again.
    Remake,
    /// Make a successor first.
    Replace,
}

/// A group is disposable if Paddock created it and it has no working node.
fn remedy(cause: Cause, is_disposable: bool, may_replace: bool) -> Remedy {
    match cause {
        Cause::None | Cause::Later(_) => Remedy::Leave,
        _ if is_disposable => Remedy::Remake,
        _ if may_replace => Remedy::Replace,
        Cause::Request => Remedy::Remake,
        Cause::Passed | Cause::Edit => Remedy::Leave,
    }
}

pub fn own_create<'m>(group: &Group, memory: &'m Memory) -> Option<&'m Attempt> {
    memory.attempt(Action::Create, group.id.name()).filter(|create| create.is_own())
}

/// Whether what takes the group's place inherits from it. A failed group that was made of the spec alone has nothing to add.
pub fn bequeaths(group: &Group, memory: &Memory) -> bool {
    let has_inherited = memory.remake.is_some() || group.tag(tag::REPLACES).is_some();
    group.state() != State::CreateFailed || own_create(group, memory).is_none() || has_inherited
}

/// The failed group that was deleted to be made again, as it is remembered.
pub fn remade_group(id: &ExternalId, memory: &Memory) -> Option<Group> {
    Some(Group {
        id: id.clone(),
        arn: String::new(),
        status: "CREATE_FAILED".into(),
        created_at: None,
        config: memory.remake.clone()?,
        issues: Vec::new(),
        auto_scaling_groups: Vec::new(),
        remote_access_security_group: None,
    })
}

impl Planner<'_> {
    pub fn create_failed(&mut self, group: &Group, diff: &Diff) -> Flow {
        if !self.may_remake() || !self.is_resolved() {
            self.plan.memory.drop_request(group.id.name());
        }
        if !self.may_remake() {
            return Err(failed(group, "making it again needs Create, Update and Delete in managementPolicies").into());
        }
        if !self.is_resolved() {
            return Err(failed(group, "it stays until the spec resolves").into());
        }
        let is_written = |field: Field| !diff.roll.as_ref().is_some_and(|roll| roll.by_policy && roll.changes(field));
        let differs = diff.differences().any(|it| !CANNOT_MEND.contains(&it.field) && is_written(it.field));
        let is_committed = self.plan.memory.delete_is_committed(group.id.name());
        let cause = self.cause(group, differs);
        let has_nodes = (is_committed || cause != Cause::None) && self.serving(group)? > 0;
        let is_disposable = own_create(group, &self.plan.memory).is_some() && !has_nodes;
        match if is_committed { Remedy::Remake } else { remedy(cause, is_disposable, self.may_replace()) } {
            Remedy::Leave => {
                self.tag(group, &diff.in_place.tagging);
                let is_kept = cause != Cause::None && !is_disposable && !self.may_replace();
                if !is_kept {
                    return Err(self.stall(group, cause).into());
                }
                let what = if has_nodes { "it may be serving pods" } else { "it is not known to be Paddock's work" };
                let way_out = format!(
                    "{what}, so it stays: set replacementPolicy to make a successor first, or to delete it and make it again, {TO_TRY_NOW}"
                );
                Err(failed(group, &way_out).into())
            }
            Remedy::Replace => {
                self.check_rejection(group, diff)?;
                self.plan.replaces = true;
                self.replace(group, diff)
            }
            Remedy::Remake if is_disposable && !bequeaths(group, &self.plan.memory) => {
                self.remake(group, has_nodes, None)
            }
            Remedy::Remake if !self.at.moves.is_empty() => Err(self.blocked(&diff.immutable).into()),
            Remedy::Remake => {
                self.check_inheritance(group)?;
                if has_nodes && !is_committed {
                    let config = self.inherited_config(group, diff)?;
                    self.check_create(&group.id, &config, self.inherits_custom_image(group))?;
                }
                let mut kept = group.config.clone();
                kept.scaling_config.desired_size = Some(self.count(group)?.desired);
                self.remake(group, has_nodes, Some(kept))
            }
        }
    }

    fn remake(&mut self, group: &Group, has_nodes: bool, kept: Option<Config>) -> Flow {
        self.plan.replaces = true;
        let why = Reason::Creating.because(format!("deleting the failed group {} to make it again", group.id));
        if self.delete(Disruption::Remake { group, has_nodes }, group, why)? {
            self.plan.memory.remake = kept;
        }
        Ok(())
    }

    /// `differs` says that the group is not what the spec describes, in a field that could mend it.
    pub fn cause(&self, group: &Group, differs: bool) -> Cause {
        let Some(create) = self.plan.memory.attempt(Action::Create, group.id.name()) else { return Cause::None };
        let version = |config: &Config| config.launch_template.as_ref()?.version.clone();
        let template_moved =
            version(&self.desired.config).zip(version(&group.config)).is_some_and(|(new, old)| new != old);
        let is_edited = match &create.spec_hash {
            Some(hash) if hash.starts_with(HASH_PREFIX) => *hash != self.spec_hash() || !self.at.moves.is_empty(),
            Some(_) => differs && record::is_edited_since_release(create, &self.spec.for_provider, &self.desired),
            None => differs,
        };
        let will_pass =
            !group.issues.is_empty() && group.issues.iter().all(|it| PASSING_ISSUES.contains(&it.code.as_str()));
        if create.state == AttemptState::Lifted {
            Cause::Request
        } else if is_edited || template_moved {
            Cause::Edit
        } else if will_pass && create.is_own() && create.count <= MOST_TRIES {
            self.at.time.pause_until(create.at, doubled(30, create.count - 1, 600)).map_or(Cause::Passed, Cause::Later)
        } else {
            Cause::None
        }
    }

    /// What a failed group says while no other try is due.
    pub fn stall(&mut self, group: &Group, cause: Cause) -> Hold {
        let Cause::Later(until) = cause else {
            return failed(group, &format!("to make it again, change what it is made of, or {TO_TRY_NOW}"));
        };
        self.wake_at(Some(until));
        Hold { reason: Reason::Creating, ..failed(group, "it will be made again") }
    }

    /// Changes with the spec, or a value that it takes from elsewhere, unless that could not mend a failed create.
    pub fn spec_hash(&self) -> String {
        let mut desired = self.desired.clone().into_owned();
        CANNOT_MEND.into_iter().for_each(|field| desired.forget(field));
        // An unmanaged version is known only while a group is being made, so versions are compared with the group's.
        desired.forget(Field::LaunchTemplateVersion);
        let family = desired.ami_family.map(|family| family.to_string());
        format!(
            "{HASH_PREFIX}{}",
            digest(&(self.at.wanted_name, &desired.config, family, desired.first_template_hash()), 16)
        )
    }
}

fn failed(group: &Group, way_out: &str) -> Hold {
    Reason::CreateFailed.because(format!("EKS failed to create {}: {}; {way_out}", group.id, describe(&group.issues)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_disposable_group_or_a_request_is_deleted_before_another_exists() {
        use Remedy::*;
        // For a disposable group, another under a replacement policy, and another without one.
        let table = [
            (Cause::None, [Leave, Leave, Leave]),
            (Cause::Later(Timestamp::UNIX_EPOCH), [Leave, Leave, Leave]),
            (Cause::Passed, [Remake, Replace, Leave]),
            (Cause::Edit, [Remake, Replace, Leave]),
            (Cause::Request, [Remake, Replace, Remake]),
        ];
        for (cause, expected) in table {
            assert_eq!([remedy(cause, true, true), remedy(cause, false, true), remedy(cause, false, false)], expected);
        }
    }
}
