//! The values that `$(name)` can stand for, worked out in the order declared. It reads nothing itself.

use std::collections::{BTreeMap, BTreeSet};

use super::source::ParameterSource;
use super::usage;
use super::value::{self, MAX_BYTES, Value};
use crate::api::Number;
use crate::api::parameter::Parameter;
use crate::engine::resolve::obstacle::{Obstacle, listed};
use crate::engine::resolve::substitute::Use;
use crate::model::placeholder::{self, Piece};

pub const CLUSTER_NAME: &str = "cluster.name";
/// What DescribeCluster tells.
pub const CLUSTER_FACTS: [&str; 3] = ["cluster.endpoint", "cluster.certificateAuthority", "cluster.serviceCidr"];
pub const AWS_FACTS: [&str; 3] = ["aws.region", "aws.accountId", "aws.partition"];

pub fn built_ins() -> impl Iterator<Item = &'static str> {
    AWS_FACTS.into_iter().chain([CLUSTER_NAME]).chain(CLUSTER_FACTS)
}

/// `None` is an optional parameter with no value.
pub type Outcome = Result<Option<Value>, Obstacle>;

pub struct Scope<'a> {
    pub parameters: &'a [Parameter],
    secrets: BTreeSet<String>,
    bound: BTreeMap<&'a str, Outcome>,
}

impl<'a> Scope<'a> {
    pub fn new(parameters: &'a [Parameter], uses: &[Use]) -> Self {
        Self { parameters, secrets: usage::secrets(parameters, uses), bound: BTreeMap::new() }
    }

    pub fn is_secret(&self, name: &str) -> bool {
        self.secrets.contains(name)
    }

    pub fn bind_built_in(&mut self, name: &'static str, value: Result<String, Obstacle>) {
        self.bound.insert(name, value.map(|text| Some(Value::Text(text))));
    }

    /// An obstacle that is the parameter's own gets its name; one that it inherits stays as it is.
    pub fn bind(&mut self, index: usize, parameter: &'a Parameter, outcome: Outcome) {
        let outcome = outcome.map_err(|obstacle| match obstacle.parameter {
            Some(_) => obstacle,
            None => {
                let message = format!("parameter {:?}: {}", parameter.name, obstacle.message);
                Obstacle { message, parameter: Some(index), ..obstacle }
            }
        });
        self.bound.insert(&parameter.name, outcome);
    }

    pub fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.bound.values().filter_map(|outcome| outcome.as_ref().err())
    }

    /// Checks a declaration, and tells what must be read for it.
    pub fn source(&self, parameter: &Parameter) -> Result<Option<ParameterSource>, Obstacle> {
        if self.bound.contains_key(parameter.name.as_str()) {
            return Err(Obstacle::invalid("that name is taken already; choose another"));
        }
        for text in usage::texts(parameter) {
            self.pieces(text)?;
        }
        for (index, transform) in parameter.transforms.iter().flatten().enumerate() {
            value::check(transform).map_err(|message| in_transform(index, &message))?;
        }
        match parameter {
            Parameter { value: Some(_), value_from: Some(_), .. } => {
                Err(Obstacle::invalid("write value or valueFrom, not both"))
            }
            Parameter { value_from: Some(from), .. } => {
                ParameterSource::new(from, |text| self.required_text(text)).map(Some)
            }
            Parameter { value: None, default: None, optional: None | Some(false), .. } => {
                Err(Obstacle::invalid("it has no value; write value or valueFrom"))
            }
            _ => Ok(None),
        }
    }

    /// The parameter's value, given what its source held.
    pub fn evaluate(&self, parameter: &Parameter, read: Option<Value>) -> Outcome {
        let mut value = read;
        for written in [&parameter.value, &parameter.default].into_iter().flatten() {
            value = match (value, written) {
                (Some(value), _) => Some(value),
                (None, Number::Int(number)) => Some(Value::Text(number.to_string())),
                (None, Number::String(text)) => self.expand(text)?,
            };
        }
        let Some(value) = value else { return Ok(None) };
        let mut value = value.within_limits().map_err(Obstacle::invalid)?;
        for (index, transform) in parameter.transforms.iter().flatten().enumerate() {
            let result = value.transformed(transform, self.is_secret(&parameter.name));
            value = result.map_err(|message| in_transform(index, &message))?;
        }
        Ok(Some(value))
    }

    /// Substitutes once. Only text that is exactly one placeholder can give a list.
    pub fn expand(&self, text: &str) -> Outcome {
        match self.pieces(text)?.as_slice() {
            [Piece::Name(name)] => self.lookup(name)?.clone(),
            _ => Ok(self.text(text)?.map(Value::Text)),
        }
    }

    pub fn text(&self, text: &str) -> Result<Option<String>, Obstacle> {
        let mut result = String::new();
        let mut is_whole = true;
        for piece in self.pieces(text)? {
            match piece {
                Piece::Text(text) => result.push_str(text),
                Piece::Name(name) => match self.lookup(name)?.as_ref().map_err(Clone::clone)? {
                    Some(Value::Text(text)) => result.push_str(text),
                    Some(Value::List(_)) => {
                        return Err(Obstacle::invalid(format!(
                            "the parameter {name:?} is a list, which fits only as a whole element of a list; add a join or select transform"
                        )));
                    }
                    None => is_whole = false,
                },
            }
            if result.len() > MAX_BYTES {
                return Err(Obstacle::invalid(value::too_large()));
            }
        }
        Ok(is_whole.then_some(result))
    }

    fn required_text(&self, text: &str) -> Result<String, Obstacle> {
        let missing =
            || Obstacle::invalid(format!("{text:?} uses an optional parameter with no value; give that a default"));
        self.text(text)?.ok_or_else(missing)
    }

    /// A mistake in the text is reported even while one of its values is still awaited.
    fn pieces<'t>(&self, text: &'t str) -> Result<Vec<Piece<'t>>, Obstacle> {
        let pieces = placeholder::parse(text).map_err(Obstacle::invalid)?;
        for piece in &pieces {
            if let Piece::Name(name) = piece {
                self.lookup(name)?;
            }
        }
        Ok(pieces)
    }

    fn lookup(&self, name: &str) -> Result<&Outcome, Obstacle> {
        self.bound.get(name).ok_or_else(|| {
            let declared: Vec<_> = self.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
            if declared.contains(&name) {
                return Obstacle::invalid(format!(
                    "$({name}) is used before it has a value, as in a cycle; a parameter may use only those declared above it"
                ));
            }
            let declared = if declared.is_empty() { "none".into() } else { listed(declared) };
            Obstacle::invalid(format!(
                "$({name}) is not declared; add it to spec.parameters, or write $$( for a literal $(. Declared: {declared}. Built in: {}",
                listed(built_ins())
            ))
        })
    }
}

fn in_transform(index: usize, message: &str) -> Obstacle {
    Obstacle::invalid(format!("transforms[{index}]: {message}"))
}
