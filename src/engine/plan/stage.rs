//! A group in a RolloutPlan: which release it is offered, and whether it has a place to roll in.

use super::facts::{Flow, reply};
use super::planner::Planner;
use super::recommended::waits_for_age;
use super::rollout::Claim;
use super::target::line;
use super::{Action, Question, Turn, TurnRequest};
use crate::api::rollout_plan::{Line, LineStatus, Release, RolloutPlanStatus, Stage, StageStatus};
use crate::api::upgrade::Followed;
use crate::api::{Hold, Reason, RolloutPlan};
use crate::engine::orders::Membership;
use crate::engine::promotion::{self, Bar};
use crate::model::release::is_later_release;
use crate::model::{Config, Group, revisions};
use crate::ports::objects::Key;

/// What EKS takes where a create names no AMI type.
const DEFAULT_AMI_TYPE: &str = "AL2023_x86_64_STANDARD";

/// A stage, with a status that describes the plan as it is now.
#[derive(Clone, Copy)]
struct Served<'a> {
    plan: &'a RolloutPlan,
    status: &'a RolloutPlanStatus,
    index: usize,
    own: &'a StageStatus,
}

impl<'a> Served<'a> {
    /// The line in the earlier stage whose proof this one takes.
    fn source(self, line: &Line) -> Option<&'a LineStatus> {
        let after = self.own.line(line)?.after.as_ref()?;
        self.status.stages.iter().find(|stage| stage.name == *after)?.line(line)
    }

    fn bar(self, line: &Line, release: &str) -> Option<Bar<'a>> {
        promotion::bar(&self.plan.spec, &self.status.failures, self.index, line, release)
    }
}

impl<'a> Planner<'a> {
    pub fn is_in_plan(&self) -> bool {
        self.at.orders.membership != Membership::None
    }

    pub fn own_stage(&self) -> Option<&'a Stage> {
        let Membership::Stage(plan, index) = &self.at.orders.membership else { return None };
        plan.spec.stages.get(*index)
    }

    pub fn plan_blocks(&self, release: &str) -> bool {
        matches!(&self.at.orders.membership, Membership::Stage(plan, _) if plan.spec.blocks(release))
    }

    fn plan_name(&self) -> String {
        format!("the RolloutPlan {}", self.spec.rollout_plan().unwrap_or_default())
    }

    /// Why the plan says nothing to this group.
    pub fn why_no_stage(&self) -> Option<String> {
        let plan = self.plan_name();
        match &self.at.orders.membership {
            Membership::None | Membership::Stage(..) => None,
            Membership::Unreadable(cause) => Some(format!("{plan} cannot be read: {cause}")),
            Membership::Missing => Some(format!("{plan} does not exist: apply it, or take upgrade.rolloutPlan out")),
            Membership::NoStage => Some(format!("no stage of {plan} selects this namespace and these labels")),
        }
    }

    /// The error is the cause in words.
    fn served(&mut self) -> Result<Served<'a>, String> {
        self.plan.relies_on_orders = true;
        let Membership::Stage(plan, index) = &self.at.orders.membership else {
            return Err(self.why_no_stage().unwrap_or_default());
        };
        let name = &self.own_stage().ok_or_else(String::new)?.name;
        let status = promotion::current_status(plan);
        let own = status.and_then(|status| status.stages.iter().find(|stage| stage.name == *name));
        let unserved = || {
            format!("{} has no status for its present spec, which a cluster-wide controller writes", self.plan_name())
        };
        let (status, own) = status.zip(own).ok_or_else(unserved)?;
        Ok(Served { plan, status, index: *index, own })
    }

    /// The same, once no failure in this stage or an earlier one can be unknown to the plan.
    fn offering(&mut self) -> Result<Served<'a>, String> {
        let served = self.served()?;
        match served.status.stages.iter().take(served.index + 1).find(|stage| !stage.awaited.is_empty()) {
            Some(stage) => {
                Err(format!("{} waits for the groups of the stage {} to report", self.plan_name(), stage.name))
            }
            None => Ok(served),
        }
    }

    fn has_no_plan(&self) -> bool {
        matches!(self.at.orders.membership, Membership::Missing | Membership::NoStage)
    }

    /// Holds while there is a plan that has yet to say which release it would add to `what`.
    pub fn await_offer(&mut self, what: &str) -> Flow {
        if !self.policies.is_unsure || self.has_no_plan() {
            return Ok(());
        }
        Ok(self.offering().map(drop).map_err(|cause| waits(what, &cause))?)
    }

    pub fn follow(&mut self, followed: Followed) {
        let follows = self.policies.follows.get_or_insert_default();
        follows.retain(|known| known.line != followed.line);
        follows.push(followed);
        follows.sort_by(|a, b| a.line.cmp(&b.line));
    }

    /// Tells the plan that the group follows the line. Gives what AWS recommends, where that can be read.
    pub fn join(&mut self, line: &Line, is_new: bool) -> Flow<Option<Release>> {
        let is_first = matches!(self.at.orders.membership, Membership::Stage(_, 0));
        let found = match is_first || self.spec.follows_releases() {
            true => self.part(|planner| planner.recommendation(line))?,
            false => None,
        };
        let before = self.at.status.stage.iter().flat_map(|report| &report.follows).find(|it| it.line == *line);
        let recommended = match &found {
            // With no plan a new group would get the newest.
            Some(found) => found.ripe.clone().or(is_new.then(|| found.newest.clone())),
            None => before.and_then(|before| before.recommended.clone()),
        };
        self.follow(Followed {
            line: line.clone(),
            keeps_release: false,
            recommended: recommended.filter(|_| is_first),
        });
        Ok(found.map(|found| found.newest))
    }

    /// What the stage is offered, or the release that failed in this very group and is its to try again.
    fn offered(&self, served: Served<'a>, line: &Line) -> Option<&'a Release> {
        let status = served.own.line(line)?;
        let stopped = status.stopped.as_ref().filter(|stopped| self.has_failed_at(&stopped.release));
        stopped.or(status.offered.as_ref()).filter(|it| !served.plan.spec.blocks(&it.release))
    }

    fn has_failed_at(&self, release: &str) -> bool {
        revisions::blamed(&self.plan.history).any(|failure| failure.release_version.as_deref() == Some(release))
    }

    /// The release that a policy may roll to. `present` is the group's, where it runs this line already.
    pub fn take_offer(&mut self, line: &Line, present: Option<&String>) -> Flow<Option<String>> {
        let is_news = |it: &&Release| present.is_none_or(|own| is_later_release(&line.ami_type, &it.release, own));
        let newest = self.join(line, false)?;
        let what = match (present, newest.as_ref().filter(is_news)) {
            (None, _) => Some(format!("version {}", line.version)),
            (Some(_), newest) => newest.map(|newest| format!("the release {}", newest.release)),
        };
        let served = match self.offering() {
            Ok(served) => served,
            Err(cause) => {
                // With no plan at all, only a failure must not be forgotten for want of an offer.
                let has_failed = self.plan.history.first().is_some_and(|last| last.outcome.is_failure());
                self.policies.is_unsure |= !self.has_no_plan() || has_failed;
                what.filter(|_| self.own_stage().is_some())
                    .iter()
                    .for_each(|it| self.policy_waits(waits(it, &cause), None));
                return Ok(None);
            }
        };
        let offered = self.offered(served, line).filter(is_news);
        let unripe = offered.or(newest.as_ref().filter(is_news).filter(|_| served.index == 0));
        if let Some((release, until)) = unripe.zip(unripe.map(|it| self.unripe_until(it)).transpose()?.flatten()) {
            // A release that has waited out its age is not dropped for a younger one.
            let is_open = |it: &&Release| served.bar(line, &it.release).is_none() && is_news(it);
            for proven in served.source(line).into_iter().flat_map(|earlier| &earlier.proven).filter(is_open) {
                if self.unripe_until(proven)?.is_none() {
                    return Ok(Some(proven.release.clone()));
                }
            }
            self.policy_waits(Reason::WaitingForStage.because(waits_for_age(release, Some(until))), Some(until));
            return Ok(None);
        }
        if let (None, Some(what)) = (offered, what) {
            let (cause, until) = self.why_not_offered(served, line, newest.as_ref(), present);
            self.policy_waits(waits(&what, &cause), until);
        }
        Ok(offered.map(|offered| offered.release.clone()))
    }

    /// Why the stage has nothing newer than `present`, and when that ends.
    fn why_not_offered(
        &self,
        served: Served<'_>,
        line: &Line,
        newest: Option<&Release>,
        present: Option<&String>,
    ) -> (String, Option<jiff::Timestamp>) {
        let (plan, own) = (self.plan_name(), served.own.line(line));
        let after = own.and_then(|own| own.after.as_ref());
        let earlier = served.source(line);
        let is_news = |release: &&String| present.is_none_or(|own| is_later_release(&line.ami_type, release, own));
        let proven = earlier.into_iter().flat_map(|earlier| &earlier.proven).map(|it| &it.release).find(is_news);
        let coming = earlier.and_then(|earlier| earlier.soaking.as_ref()).filter(is_news);
        let bar = |release: &String| served.bar(line, release);
        let barred = [proven, newest.map(|it| &it.release)].into_iter().flatten().filter_map(|it| Some((it, bar(it)?)));
        let barred = barred.into_iter().find(|(release, bar)| match bar {
            Bar::Unapproved => served.index == 0 || Some(*release) == proven,
            Bar::Blocked | Bar::Failed(_) => coming.is_none(),
        });
        let stage = &served.own.name;
        let is_offered = |release: &&String| own.iter().flat_map(|own| &own.offered).any(|it| it.release == **release);
        let kept =
            own.and_then(|own| own.soaking.as_ref()).filter(is_offered).filter(|_| after.is_none() || proven.is_some());
        let cause = match (barred, after) {
            (Some((release, Bar::Blocked)), _) => format!("{plan} has {release} in blockedReleases"),
            (Some((release, Bar::Failed(there))), _) => format!(
                "{release} has failed in the stage {there} of {plan}; the next release is offered as usual, \
                 and forProvider.releaseVersion takes this one all the same"
            ),
            (Some((release, Bar::Unapproved)), _) => {
                format!("add {release} to approved in the stage {stage} of {plan}")
            }
            (None, _) if kept.is_some() => {
                let until = own.and_then(|own| own.soak_until);
                let when = until.map(|until| format!(", and its soak ends at {until:.0}")).unwrap_or_default();
                let kept = kept.cloned().unwrap_or_default();
                return (format!("the stage {stage} of {plan} keeps {kept} until that is proven{when}"), until);
            }
            (None, Some(after)) if earlier.is_none() => {
                format!(
                    "some groups of the stage {after} have not reported; status.stages[].unreported of {plan} names them"
                )
            }
            (None, Some(after)) => {
                let what = coming.map_or(format!("a newer release of {line}"), Clone::clone);
                let until = earlier.and_then(|LineStatus { soak_until, .. }| soak_until.filter(|_| coming.is_some()));
                let when = until.map(|until| format!(", whose soak ends at {until:.0}")).unwrap_or_default();
                return (format!("the stage {after} of {plan} has yet to prove {what}{when}"), until);
            }
            (None, None) if served.index == 0 || own.is_none() => {
                format!("{plan} has not offered it to the stage {stage} yet")
            }
            (None, None) => format!(
                "no stage of {plan} before {stage} follows {line}: add such a group to one, or the release to approved"
            ),
        };
        (cause, None)
    }

    /// A written version or AMI type needs a release, and waits for no proof. It takes none that is barred.
    pub fn release_for_written(&mut self, line: &Line) -> Flow<String> {
        self.join(line, false)?;
        let was_unsure = std::mem::replace(&mut self.policies.is_unsure, true);
        let what = format!("a release of {line}");
        let served = match self.at.orders.membership {
            Membership::Missing | Membership::NoStage => None,
            _ => Some(self.offering().map_err(|cause| waits(&what, &cause))?),
        };
        let release = match served.and_then(|served| self.offered(served, line)) {
            Some(offered) => offered.release.clone(),
            None => {
                let found = self.recommendation(line)?;
                found.ripe.unwrap_or(found.newest).release
            }
        };
        if let Some(cause) = served.and_then(|served| self.why_barred(served, line, &release)) {
            return Err(waits(&what, &format!("{cause}; to choose another, write forProvider.releaseVersion")).into());
        }
        self.policies.is_unsure = was_unsure;
        Ok(release)
    }

    fn why_barred(&self, served: Served<'_>, line: &Line, release: &str) -> Option<String> {
        let plan = self.plan_name();
        match served.bar(line, release)? {
            Bar::Blocked => Some(format!("{plan} has {release} in blockedReleases")),
            Bar::Failed(_) if self.has_failed_at(release) => None,
            Bar::Failed(stage) => Some(format!("{release} has failed in the stage {stage} of {plan}")),
            Bar::Unapproved => None,
        }
    }

    /// Gives a group that is about to be made its stage's release. One that has existed needs no plan to come back.
    pub fn stage_new_group(&mut self, config: &mut Config, custom_image: bool) -> Flow {
        self.policies.follows.get_or_insert_default();
        if !self.is_in_plan() {
            return Ok(());
        }
        self.plan.creates = Some(config.clone());
        let (what, ran) = (format!("creating {}", self.at.id), revisions::running(&self.plan.history).cloned());
        if let Some(cause) = self.why_no_stage().filter(|_| ran.is_none()) {
            return Err(waits(&what, &cause).into());
        }
        let follows = self.spec.follows_releases() || (self.spec.follows_cluster() && config.version.is_none());
        if custom_image || !follows || config.release_version.is_some() {
            return Ok(());
        }
        let version = config.version.clone().or(self.active_cluster()?.version.clone());
        let ami_type = config.ami_type.as_deref().unwrap_or(DEFAULT_AMI_TYPE);
        let Some(line) = line(Some(ami_type), version.as_ref()) else { return Ok(()) };
        let (newest, served) = (self.join(&line, true)?, self.offering());
        let may_return = |(ran, release): &(Line, String)| {
            ran.ami_type == line.ami_type
                && config.version.as_ref().is_none_or(|written| *written == ran.version)
                && served.as_ref().ok().is_none_or(|served| self.why_barred(*served, ran, release).is_none())
        };
        let ran = ran.and_then(|ran| ran.line().zip(ran.release_version)).filter(may_return);
        let offered = served.as_ref().ok().and_then(|served| served.own.line(&line)?.offered.as_ref());
        let Some((line, release)) = offered.map(|it| (line.clone(), it.release.clone())).or(ran) else {
            let (cause, _) =
                served.map_or_else(|cause| (cause, None), |it| self.why_not_offered(it, &line, newest.as_ref(), None));
            return Err(waits(&what, &cause).into());
        };
        (config.version, config.release_version) = (Some(line.version), Some(release));
        Ok(())
    }

    /// Unlike a roll, a successor can be stopped midway: no more pods move to a release that the plan has since barred.
    pub fn check_successor_release(&mut self, old: &Group, successor: &Group, what: &str) -> Flow {
        let (new, written) = (&successor.config, &self.desired.config);
        let follows_version = written.version.is_none() && new.version != old.config.version;
        let is_written_line =
            new.ami_type != old.config.ami_type || (new.version != old.config.version && !follows_version);
        let is_by_policy = written.release_version.is_none()
            && !(is_written_line && self.has_no_plan())
            && new.release_version != old.config.release_version
            && (self.spec.follows_releases() || follows_version)
            && !successor.has_custom_image()
            && !self.plan.memory.delete_is_committed(old.id.name());
        let image = line(new.ami_type.as_deref(), new.version.as_ref()).zip(new.release_version.as_ref());
        let Some((line, release)) = image.filter(|_| self.is_in_plan() && is_by_policy) else { return Ok(()) };
        let cause = self.offering().map_or_else(Some, |served| self.why_barred(served, &line, release));
        let way_out = format!("to go on, write forProvider.releaseVersion: {release}; to go back, write the old one");
        cause.map_or(Ok(()), |cause| Err(waits(what, &format!("{cause}; {way_out}")).into()))
    }

    /// The gate's question whether the stage has room for this group to roll.
    pub fn take_place(&mut self, what: &str, request: TurnRequest) -> Flow {
        let is_unknown = matches!(self.at.orders.membership, Membership::Unreadable(_));
        let limit = self.own_stage().and_then(|stage| stage.max_concurrent);
        // Deleting or renaming the plan must not let its whole queue go at once.
        let is_queued = self.at.status.stage.as_ref().is_some_and(|it| it.ticket.is_some() && it.activity.is_none());
        // Like a turn, a place changes when a roll starts, and not whether.
        if (limit.is_none() && !is_unknown && !(is_queued && self.has_no_plan())) || self.at.forecasts {
            return Ok(());
        }
        // A group that its cluster bars would keep a place from those that can use it.
        if matches!(reply(self.facts.turn.as_ref(), || Question::Turn(request))?, Turn::Barred(_)) {
            return self.take_turn(what, request);
        }
        self.plan.outlook.wants_place = true;
        let (key, ticket) =
            (Key::of(self.at.object).to_string(), self.at.status.stage.as_ref().and_then(|it| it.ticket));
        let cause = match self.served() {
            Ok(served) if served.own.places.iter().any(|it| it.group == key && Some(it.ticket) == ticket) => {
                return Ok(());
            }
            // It names no group, since every group that waits would be written again whenever a place changed hands.
            Ok(served) => format!(
                "the stage {} of {} lets {} at once roll, and a failed roll keeps its place",
                served.own.name,
                self.plan_name(),
                limit.unwrap_or_default()
            ),
            Err(cause) => cause,
        };
        // A turn that it kept between tries might be the one that the holder of a place waits for.
        if self.plan.memory.attempt(Action::Roll, self.at.id.name()).is_some_and(|roll| roll.has_failed) {
            self.plan.outlook.claim = Claim::Waits;
        }
        Err(waits(what, &cause).into())
    }
}

fn waits(what: &str, cause: &str) -> Hold {
    Reason::WaitingForStage.because(format!("{what} waits: {cause}"))
}
