//! Random histories of a fleet: up to ten NodeGroups, each in a cluster of its own, under a RolloutPlan of three stages.
//!
//! The real pass runs each group, and the real promotion writes the plan's status. `evidence` keeps what the groups have
//! really run, `referee` judges each roll and create by that, and `ending` what is left once the trouble stops. They read
//! specs and the simulator, and no status.

mod actors;
mod ending;
mod evidence;
mod group;
mod referee;
mod regressions;
mod server;
mod steps;
mod store;
mod world;

#[test]
fn every_release_passes_the_stages_in_order_and_reaches_every_group_in_the_end() {
    super::player::play_seeds::<world::World>(0..6, 0..300, steps::history);
}
