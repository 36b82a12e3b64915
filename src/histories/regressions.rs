//! Histories that once went wrong, shrunk.

use super::steps::Meddling::{Configure, Steal};
use super::steps::Step::{self, *};

const REPLACE: Step = Edit("replacementPolicy: CreateBeforeDelete");
const OWN_TEMPLATE: Step =
    Edit("forProvider: {launchTemplate: {data: {metadataOptions: {httpPutResponseHopLimit: 2}}}}");
const CREATED: Step = Run(3, 60);

#[track_caller]
fn holds(history: &[Step]) {
    if let Some(failure) = super::player::describe::<super::world::World>(history) {
        panic!("{failure}");
    }
}

#[test]
fn a_successor_that_another_owner_took_is_not_taken_back() {
    let rename = Edit("{adoptionPolicy: Always, forProvider: {nodeGroupName: pool}}");
    holds(&[REPLACE, CREATED, rename, Run(4, 60), Meddle(Steal, true)]);
}

#[test]
fn a_template_stays_for_a_group_that_was_let_go_under_another_name() {
    holds(&[REPLACE, CREATED, OWN_TEMPLATE, Run(7, 60), Meddle(Steal, false)]);
}

#[test]
fn the_template_of_an_abandoned_successor_is_deleted_though_status_was_lost() {
    let theirs = Edit("forProvider: {launchTemplate: {data: null, name: theirs, version: '1'}}");
    holds(&[REPLACE, CREATED, OWN_TEMPLATE, Run(2, 60), LoseStatus, theirs]);
}

#[test]
fn a_spare_template_is_deleted_once_the_management_policies_allow_it() {
    let (revert, forbid) = (Edit("forProvider: {launchTemplate: null}"), Edit("managementPolicies: [Observe, Update]"));
    holds(&[REPLACE, CREATED, OWN_TEMPLATE, Run(2, 60), revert, Run(2, 60), forbid, Run(3, 60)]);
}

#[test]
fn a_replacement_that_waits_for_anothers_update_is_not_in_sync() {
    holds(&[REPLACE, CREATED, Edit("forProvider: {capacityType: SPOT}"), Meddle(Configure, false), Run(4, 40)]);
}

#[test]
fn an_inherited_max_unavailable_fits_a_smaller_successor() {
    let smaller = Edit("forProvider: {capacityType: SPOT, scalingConfig: {minSize: 1, maxSize: 2}}");
    holds(&[REPLACE, CREATED, Meddle(Configure, true), Run(2, 60), smaller]);
}

#[test]
fn a_disk_size_is_not_sent_beside_an_inherited_template() {
    let theirs = Edit("forProvider: {launchTemplate: {name: theirs}}");
    holds(&[REPLACE, theirs, CREATED, Edit("forProvider: {diskSize: 200, launchTemplate: null}")]);
}

#[test]
fn a_tag_that_is_taken_back_before_a_read_shows_it_is_still_removed() {
    holds(&[CREATED, Edit("forProvider: {tags: {team: a}}"), Run(1, 60), Undo, StaleGroup(2), Run(1, 40)]);
}
