//! A desired group in the making, with the reasons for what it lacks.

use super::obstacle::{Obstacle, clipped};
use super::substitute::Substituted;
use crate::api::Hold;
use crate::model::ami::Family;
use crate::model::checks::Problem;
use crate::model::{AsgTag, Config, Desired, Field};

pub struct Draft {
    pub filled: Substituted,
    pub desired: Desired,
    pub holds: Vec<Hold>,
}

/// The fields that the value at `path` decides.
pub fn fields_at(path: &str) -> Vec<Field> {
    match Field::holding(path) {
        // Whether there is an image at all is immutable.
        Some(field) if path == "launchTemplate.data.imageId" => vec![field, Field::LaunchTemplate],
        Some(field @ Field::LaunchTemplate) => vec![field, Field::LaunchTemplateVersion],
        field => field.into_iter().collect(),
    }
}

impl Draft {
    /// Takes what is known from `filled`, and checks it.
    pub fn new(filled: Substituted) -> Self {
        let desired = Desired {
            config: Config::from_spec(&filled.spec),
            asg_tags: AsgTag::from_spec(&filled.spec),
            ami_family: filled.spec.ami_family.as_deref().and_then(Family::parse),
            ..Desired::default()
        };
        let (gaps, problems) = (filled.gaps.clone(), filled.problems());
        let mut draft = Self { filled, desired, holds: Vec::new() };
        for (index, (path, obstacle)) in gaps.iter().enumerate() {
            fields_at(path).into_iter().for_each(|field| draft.forget(field));
            // One missing source is one message, however many fields use it.
            if !gaps[..index].iter().any(|(_, earlier)| earlier == obstacle) {
                draft.holds.push(obstacle.at(path));
            }
        }
        problems.iter().for_each(|problem| draft.refuse(problem));
        draft
    }

    pub fn refuse(&mut self, problem: &Problem) {
        let origin = self.filled.origin(&problem.path).unwrap_or_default();
        self.holds.push(Obstacle::invalid(format!("{}{origin}", problem.message)).at(&problem.path));
        fields_at(&problem.path).into_iter().for_each(|field| self.forget(field));
    }

    pub fn warn(&mut self, problem: &Problem, consequence: &str) {
        let message = clipped(&problem.message, 600);
        self.desired.warnings.push(format!("forProvider.{}: {message}{consequence}", problem.path));
    }

    pub fn give_up(&mut self, field: Field, hold: Hold) {
        self.holds.push(hold);
        self.forget(field);
    }

    pub fn forget(&mut self, field: Field) {
        self.desired.forget(field);
    }
}
