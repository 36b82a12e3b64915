//! Which parameters rest on which, and whose values must stay out of sight.

use std::collections::BTreeSet;

use crate::api::Number;
use crate::api::parameter::{Parameter, ValueFrom};
use crate::engine::resolve::substitute::{USER_DATA_TEMPLATE, Use};
use crate::model::placeholder;

/// The texts of a parameter that may hold placeholders.
pub fn texts(parameter: &Parameter) -> impl Iterator<Item = &str> {
    let values = [&parameter.value, &parameter.default].into_iter().filter_map(|value| match value {
        Some(Number::String(text)) => Some(text.as_str()),
        _ => None,
    });
    values.chain(source_texts(parameter))
}

fn source_texts(parameter: &Parameter) -> impl Iterator<Item = &str> {
    fn of(from: &ValueFrom) -> impl Iterator<Item = &String> {
        let config_map = from.config_map_key_ref.iter().flat_map(|source| [&source.name, &source.key]);
        let output = from.cloud_formation_output.iter().flat_map(|source| [&source.stack, &source.key]);
        let named = from.cloud_formation_export.iter().chain(&from.ssm_parameter).map(|source| &source.name);
        config_map.chain(output).chain(named).chain(from.object_field_ref.iter().map(|source| &source.name))
    }
    parameter.value_from.iter().flat_map(of).map(String::as_str)
}

/// These names, and all that their values are built from.
pub fn with_ancestors<'a>(parameters: &'a [Parameter], names: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let mut names: BTreeSet<_> = names.into_iter().collect();
    // A parameter uses only earlier ones, so one pass from the end finds them all.
    for parameter in parameters.iter().rev() {
        if names.contains(parameter.name.as_str()) {
            names.extend(texts(parameter).flat_map(placeholder::names));
        }
    }
    names
}

/// The parameters that only user data uses, and those made from them.
pub fn secrets(parameters: &[Parameter], uses: &[Use]) -> BTreeSet<String> {
    let used = |in_user_data: bool| {
        uses.iter()
            .filter(move |used| (&*used.path == USER_DATA_TEMPLATE) == in_user_data)
            .map(|used| used.name.as_str())
    };
    let naming_a_source = parameters.iter().flat_map(source_texts).flat_map(placeholder::names);
    let public = with_ancestors(parameters, used(false).chain(naming_a_source));
    let in_user_data = with_ancestors(parameters, used(true));
    let mut secrets = BTreeSet::new();
    for parameter in parameters.iter().filter(|parameter| !public.contains(parameter.name.as_str())) {
        let is_derived = texts(parameter).flat_map(placeholder::names).any(|name| secrets.contains(name));
        if is_derived || in_user_data.contains(parameter.name.as_str()) {
            secrets.insert(parameter.name.clone());
        }
    }
    secrets
}
