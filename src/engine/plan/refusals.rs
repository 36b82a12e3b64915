//! Holding back a request that EKS is sure to refuse, or to fail at, with words that say what to write.

use super::facts::Flow;
use super::planner::Planner;
use crate::api::Reason;
use crate::model::checks::Problem;
use crate::model::release::minors_between;
use crate::model::{Config, Field, Group, hints, refusals};

/// A new group may be so many minor versions behind its control plane.
const MOST_SKEW: u64 = 3;

pub fn refuse(problems: impl IntoIterator<Item = Problem>) -> Flow {
    let words = problems.into_iter().map(|Problem { path, message }| format!("forProvider.{path}: {message}"));
    words.reduce(|a, b| format!("{a}; {b}")).map_or(Ok(()), |message| Err(Reason::InvalidSpec.because(message).into()))
}

impl Planner<'_> {
    pub fn check_request(&mut self, config: &Config, custom_image: bool) -> Flow {
        let in_template = self.desired.template_instance_type.clone();
        // Nothing is known of a template that is merely inherited.
        let is_known = config.launch_template.is_none() || self.desired.config.launch_template.is_some();
        let default_type = refusals::of_default_type(config, in_template.as_deref()).filter(|_| is_known);
        let found = refusals::of_create(config, in_template.as_deref()).into_iter().chain(default_type);
        refuse(found.chain(refusals::of_warm_pool(config, custom_image)).chain(self.in_referenced_template(config)))?;
        if let Some(Problem { path, message }) = hints::overflow(self.spec, config, &self.desired.asg_tags) {
            return Err(Reason::InvalidSpec.because(format!("{path}: {message}")).into());
        }
        if let Some((version, control_plane)) = config.version.as_ref().zip(self.cluster()?.version.as_ref())
            && minors_between(version, control_plane) > Some(MOST_SKEW)
        {
            let message =
                format!("EKS makes no group of {version} under a control plane of {control_plane}: write a later one");
            return refuse([Problem { path: "version".into(), message }]);
        }
        self.check_launch(config, config.instance_types.clone().or(in_template.map(|name| vec![name])))
    }

    /// For a roll to another version of the group's launch template.
    pub fn check_template_roll(&mut self, group: &Group) -> Flow {
        let (config, wanted) = (&group.config, self.desired.template_instance_type.clone());
        let path = if self.desired.wants_own_template { "launchTemplate.data.instanceType" } else { "launchTemplate" };
        let problem = |message: String| Problem { path: path.into(), message };
        let misfit =
            wanted.as_deref().zip(config.ami_type.as_deref()).and_then(|(name, image)| refusals::misfit(name, image));
        refuse(misfit.map(problem).into_iter().chain(self.in_referenced_template(config)))?;
        if wanted.is_none() && self.desired.wants_own_template && self.desired.knows(Field::LaunchTemplateData) {
            let in_use = config.launch_template.as_ref().and_then(|live| live.version.as_deref());
            let had = self.read_template()?.and_then(|template| template.version(in_use)?.instance_type.as_ref());
            refuse(had.map(|had| {
                problem(format!(
                    "{} has its type from the launch template, and EKS takes it from nowhere else: write {had} or another",
                    group.id
                ))
            }))?;
        }
        self.check_adopted_settings(group)?;
        self.check_launch(
            &Config { subnet_ids: config.subnet_ids.clone(), ..Config::default() },
            wanted.map(|name| vec![name]),
        )
    }

    fn in_referenced_template(&self, config: &Config) -> Option<Problem> {
        self.desired.config.launch_template.as_ref()?;
        let data = self.desired.referenced_data.to_json();
        let message = match refusals::forbidden_in_template(&data) {
            Some(what) => format!("the version holds {what}, which EKS forbids: name one without"),
            None if refusals::has_unmergeable_user_data(&data, config.ami_type.as_deref()) => {
                "the version's user data is not MIME multi-part, so EKS cannot add its own: name one whose is".into()
            }
            None => return None,
        };
        Some(Problem { path: "launchTemplate".into(), message })
    }
}
