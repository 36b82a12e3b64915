//! Random histories of one or two NodeGroups: the real pass and the real SDK against the simulator, on a clock that leaps.
//!
//! `referee` and `nodes` judge each write as it happens, and `ending` what is left once the trouble stops. None shares any
//! logic with the planner, or believes its status. `PADDOCK_FAULTS=all` runs thousands; `PADDOCK_SEEDS=17` or `100..200` runs those.
//!
//! `fleet` is a second family, of many groups under a RolloutPlan, and `renames` a third, of objects that come and go.
//!
//! A failed history is shrunk, and printed with its seed and its trace. To play it again:
//! `PADDOCK_SEEDS=17 cargo test --bin paddock histories`.
//!
//! The tests leave out or excuse the cases under "Where the guarantees end" in `docs/guarantees.md`, and these:
//!
//! - The owner tag is removed while status has no record of the group. It is `NotOwned` until it is adopted.
//! - Another owner takes a group that uses Paddock's launch template. The template and its versions are never deleted.
//! - Status is lost, and a tag, or all of `labels` or `taints`, later leaves the spec. What was applied may stay.
//! - Status is lost while Paddock's template has no group, and the template came with a rename or `launchTemplate.data`
//!   is then taken out. The template stays. It is tagged, and free.
//! - Status is lost after a failed roll. Until the group's next pass it bars no policy. If the roll was undone, status
//!   no longer says that nodes may run it.
//! - A successor is lowered before Paddock has seen its first release. It is not known to be lowered.
//! - `nodeGroupName` is changed before lost status is rebuilt. The group of the old name may be left running.
//!
//! A drain's marks stay on the nodes in three cases, each after status is lost:
//!
//! - `drain` is taken out and the object is orphaned, both before its next pass.
//! - `drain` is taken out, and Auto Scaling then cannot be read for five minutes.
//! - EKS is deleting an old group whose drain was skipped or cut short, and the successor's marks are not yet lifted.

mod actors;
mod ending;
mod fleet;
mod freezes;
mod kubernetes;
mod ledger;
mod mishaps;
mod nodes;
mod player;
mod referee;
mod regressions;
mod renames;
mod steps;
mod wish;
mod world;

#[test]
fn every_history_ends_as_the_spec_says_and_harms_nothing_on_the_way() {
    player::play_seeds::<world::World>(0..30, 0..2000, steps::history);
}
