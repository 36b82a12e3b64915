//! What a change of a policy or an annotation does. Most change no field, and may let something go ahead that waited.

use super::Difference;
use super::meaning::Meaning;
use super::outcome::Outcome;
use super::own_kinds::account;
use crate::api::annotation::{self, RECONCILE_REQUESTED_AT, RETIRE, ROLL_BACK, ROLL_NOW_UNTIL, SKIP_DRAIN};
use crate::model::Effect;
use crate::risk::Risk::{Delete, Remove, Replace, Roll};

pub fn outcome(change: &Difference, old: &Meaning<'_>, new: &Meaning<'_>) -> Outcome {
    let to = change.to.as_deref();
    if let Some(key) = change.field.strip_prefix("metadata.annotations[").and_then(|rest| rest.strip_suffix(']')) {
        return of_annotation(key, to.is_some());
    }
    let gains = |policy| !old.allows(policy) && new.allows(policy);
    let has_policy = new.setting("spec.upgrade.version").or(new.setting("spec.upgrade.release")).is_some();
    match (change.field.strip_prefix("spec.").unwrap_or_default(), to) {
        ("deletionPolicy" | "upgrade.strategy" | "drain" | "drain.batch" | "drain.timeout", _) => Outcome::NONE,
        ("autoscalerHints", _) => Outcome::of(Effect::InPlace),
        ("managementPolicies", _) if !new.is_native() => Outcome::unknown(),
        ("managementPolicies", _) if gains("Update") => Outcome::releases("applies whatever differs in AWS"),
        ("managementPolicies", _) if gains("Create") || gains("Delete") => {
            match new.setting("spec.replacementPolicy") {
                Some(_) => may_replace(),
                None => Outcome::NONE,
            }
        }
        ("managementPolicies", _) if old.allows("Update") && !new.allows("Update") => Outcome::holds("stops updates"),
        ("managementPolicies", _) => Outcome::NONE,
        ("adoptionPolicy", Some(_)) if change.from.as_deref() != Some("Always") => may_adopt(),
        ("replacementPolicy", Some(_)) if change.from.is_none() => may_replace(),
        ("replacementPolicy", Some("CreateBeforeDelete")) => Outcome::may(&[Delete], "may delete an old group unasked"),
        ("desiredSizePolicy", None) if new.has("scalingConfig.desiredSize") => Outcome::of(Effect::RemovesNodes),
        ("adoptionPolicy" | "replacementPolicy" | "desiredSizePolicy", _) => Outcome::NONE,
        ("drain.onTimeout", Some("Force")) => Outcome::may(&[Remove, Delete], "may force a drain that is blocked"),
        ("drain.onTimeout", Some(_)) => Outcome::may(&[Delete], "may give up a successor whose drain is blocked"),
        ("drain.soak", _) if change.from.is_some() => Outcome::may(&[Delete], "may end a soak"),
        ("drain.onTimeout" | "drain.soak", _) => Outcome::NONE,
        ("upgrade.version" | "upgrade.release", Some(_)) => Outcome::may_roll(),
        ("upgrade.minReleaseAge" | "upgrade.minVersionAge", _) if has_policy && change.from.is_some() => {
            Outcome::may_roll()
        }
        ("upgrade.rolloutPlan", _) if has_policy || change.from.is_some() => Outcome::may_roll(),
        ("upgrade.windows", _) if change.from.is_some() => opens_a_window(),
        (path, _) if path.starts_with("upgrade.") => Outcome::NONE,
        ("providerConfigRef.name", _) => {
            let config = |side: &Meaning<'_>| {
                let config = side.around.provider_config(side.setting(&change.field)?)?;
                Some(account(config["assumeRole"]["roleArn"].as_str()).map(str::to_owned))
            };
            // Another region shows as a change of that field.
            if config(old).is_some() && config(old) == config(new) { Outcome::NONE } else { Outcome::unknown() }
        }
        _ => Outcome::unknown(),
    }
}

fn of_annotation(key: &str, is_set: bool) -> Outcome {
    match (key, is_set) {
        (_, true) if annotation::PAUSED.contains(&key) => Outcome::holds("stops everything"),
        (_, false) if annotation::PAUSED.contains(&key) => Outcome::releases("applies whatever differs in AWS"),
        (annotation::EXTERNAL_NAME, _) => Outcome::unknown(),
        (RETIRE, true) => Outcome::may(&[Delete], "approves deleting the old group"),
        (ROLL_BACK, true) => Outcome::may(&[Delete], "deletes the successor"),
        (SKIP_DRAIN, true) => Outcome::may(&[Remove, Delete], "lets nodes go without a drain"),
        (ROLL_NOW_UNTIL, true) => opens_a_window(),
        (RECONCILE_REQUESTED_AT, true) => Outcome::releases("tries again whatever has stalled"),
        _ => Outcome::NONE,
    }
}

pub fn may_adopt() -> Outcome {
    Outcome::releases("may adopt a group, and apply whatever differs")
}

fn may_replace() -> Outcome {
    Outcome::may(&[Replace], "may start a replacement that was blocked")
}

fn opens_a_window() -> Outcome {
    Outcome::may(&[Roll, Replace], "may start what waits for a window")
}
