//! Resolution with nothing to read: written values and defaults are known, and all else is not known yet.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::obstacle::Obstacle;
use super::parameters::{CLUSTER_NAME, Scope, built_ins};
use super::substitute::{self, Substituted};
use super::template::{Findings, Joining};
use super::{image, instance_types, template};
use crate::api::{ForProvider, NodeGroupSpec, Reason};
use crate::model::ami::{Architecture, Family, Hardware};
use crate::model::checks::{self, Problem, Values};
use crate::model::{Config, Field, refusals};

pub struct Offline {
    /// With the known values filled in; other placeholders stay as written.
    pub for_provider: ForProvider,
    /// What the controller would refuse and the checks on literals cannot see. Paths lie below `spec`.
    pub problems: Vec<Problem>,
    /// What nobody would refuse, likewise.
    pub warnings: Vec<Problem>,
}

pub fn offline(spec: &NodeGroupSpec) -> Offline {
    let scope = scope(spec);
    let filled = substitute::substitute(&spec.for_provider, &scope);
    let in_parameters =
        scope.obstacles().filter(|obstacle| obstacle.reason == Reason::InvalidSpec).filter_map(|obstacle| {
            Some(Problem { path: format!("parameters[{}]", obstacle.parameter?), message: obstacle.message.clone() })
        });
    let in_sources = spec.parameters.iter().flatten().enumerate().filter_map(|(index, parameter)| {
        let path = format!("parameters[{index}].valueFrom.objectFieldRef.apiVersion");
        Some(Problem { path, message: Scope::unreadable(parameter)? })
    });
    let in_placeholders =
        filled.gaps.iter().filter(|(_, it)| it.reason == Reason::InvalidSpec && it.parameter.is_none());
    let in_placeholders = in_placeholders.map(|(path, it)| Problem { path: path.clone(), message: it.message.clone() });
    let in_literals = checks::check(&spec.for_provider, Values::Written).into_iter();
    let in_literals: HashSet<_> = in_literals.map(|problem| problem.message).collect();
    let in_values = filled.problems().into_iter().filter(|problem| !in_literals.contains(&problem.message));
    let Findings { faults, warnings } = findings(&filled);
    let in_values = in_values.chain(faults).map(|problem| Problem {
        message: problem.message + &filled.origin(&problem.path).unwrap_or_default(),
        ..problem
    });
    let below_spec = |problem: Problem| Problem { path: format!("forProvider.{}", problem.path), ..problem };
    let problems = in_parameters.chain(in_sources).chain(in_placeholders.chain(in_values).map(below_spec));
    let problems = problems.collect::<IndexSet<_>>().into_iter().collect();
    Offline { for_provider: filled.spec, problems, warnings: warnings.into_iter().map(below_spec).collect() }
}

fn scope(spec: &NodeGroupSpec) -> Scope<'_> {
    let not_known = || Obstacle::new(Reason::WaitingForParameter, "not known offline");
    let parameters = spec.parameters.as_deref().unwrap_or_default();
    let mut scope = Scope::new(parameters, &substitute::uses(&spec.for_provider));
    for name in built_ins() {
        let written = match name {
            CLUSTER_NAME => spec.for_provider.cluster_name.clone().filter(|name| !name.contains("$(")),
            "aws.region" => spec.for_provider.region.clone(),
            _ => None,
        };
        scope.bind_built_in(name, written.ok_or_else(not_known));
    }
    for (index, parameter) in parameters.iter().enumerate() {
        let outcome = scope.source(parameter).and_then(|source| match source {
            Some(_) if parameter.default.is_none() => Err(not_known()),
            _ => scope.evaluate(parameter, None),
        });
        scope.bind(index, parameter, outcome);
    }
    scope
}

fn findings(filled: &Substituted) -> Findings {
    let (spec, config) = (&filled.spec, Config::from_spec(&filled.spec));
    let mut findings = own_template(filled).unwrap_or_default();
    let template = spec.launch_template.as_ref();
    let in_template = template.and_then(|template| template.data.as_ref()?.instance_type.as_deref());
    let refused = refusals::of_create(&config, in_template).into_iter();
    findings.faults.extend(hardware(filled).into_iter().chain(refused).chain(architecture(spec, &config)));
    // A group that exists has its types, and so may a template or a selector.
    let may_be_typed =
        spec.instance_type_selector.is_some() || template.is_some_and(|template| template.data.is_none());
    findings.warnings.extend(refusals::of_default_type(&config, in_template).filter(|_| !may_be_typed));
    findings.warnings.extend(image::warnings(spec, &config, None));
    findings
}

fn architecture(spec: &ForProvider, config: &Config) -> Option<Problem> {
    let written = Architecture::parse(spec.instance_type_selector.as_ref()?.architecture.as_deref()?)?;
    let image = instance_types::architecture(config).filter(|image| *image != written)?;
    let message = format!("is {}, and amiType is for {}: leave one of the two out", written.name(), image.name());
    Some(Problem { path: "instanceTypeSelector.architecture".into(), message })
}

fn hardware(filled: &Substituted) -> Option<Problem> {
    let spec = &filled.spec;
    let types = spec.instance_types.iter().flatten();
    let classified: Vec<_> = types.filter_map(|name| Some((name.as_str(), Hardware::from_name(name)?))).collect();
    // Where the image is not inferred, only architectures can clash: AL2 is the family that takes any accelerators.
    let is_inferred = spec.ami_type.is_none() && spec.launch_template.is_none();
    let family = image::family(spec, None).filter(|_| is_inferred).unwrap_or(Family::Al2);
    family.ami_type(&classified).err().map(|message| Problem { path: "instanceTypes".into(), message })
}

fn own_template(filled: &Substituted) -> Option<Findings> {
    let data = filled.spec.launch_template.as_ref()?.data.as_ref()?;
    let is_referenced = data.security_group_id_refs.is_some() || data.security_group_id_selector.is_some();
    let joining = (data.join_cluster == Some(true)).then(Joining::default);
    let surroundings = template::Surroundings {
        joining: joining.as_ref(),
        // Keeps a template that holds only such references from looking empty.
        cluster_group: is_referenced.then_some("sg-not-known-offline"),
        family: image::family(&filled.spec, None),
        instance_types: filled.spec.instance_types.as_deref().unwrap_or_default(),
    };
    let is_known = !template::inputs(data).into_iter().chain([Field::LaunchTemplateData]).any(|it| filled.lacks(it));
    let refused = |problem| Findings { faults: vec![problem], warnings: Vec::new() };
    is_known.then(|| template::content(data, surroundings).map_or_else(refused, |built| built.findings))
}
