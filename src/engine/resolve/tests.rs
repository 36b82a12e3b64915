//! The pure parts of resolution, seen through `offline`.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use super::{offline, placeholder};
use crate::api::NodeGroupSpec;

fn spec(parameters: Json, mut for_provider: Json) -> NodeGroupSpec {
    for_provider["clusterName"] = "prod".into();
    serde_json::from_value(json!({"parameters": parameters, "forProvider": for_provider})).unwrap()
}

#[track_caller]
fn filled(parameters: Json, for_provider: Json) -> Json {
    let mut result = offline(&spec(parameters, for_provider));
    assert_eq!(result.problems, []);
    result.for_provider.cluster_name = None;
    json!(result.for_provider)
}

#[track_caller]
fn assert_refused(parameters: Json, for_provider: Json, words: &[&str]) -> String {
    let problems = offline(&spec(parameters, for_provider)).problems;
    let [problem] = problems.as_slice() else { panic!("not one problem: {problems:?}") };
    let text = format!("{}: {}", problem.path, problem.message);
    assert!(words.iter().all(|word| text.contains(word)), "{words:?} are not all in {text}");
    text
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn escaped_text_comes_back_as_it_was(text in "[$()a é\n]{0,12}") {
        let escaped = placeholder::escape(&text);
        let pieces = placeholder::parse(&escaped).unwrap().into_iter().map(|piece| match piece {
            placeholder::Piece::Text(text) => text,
            placeholder::Piece::Name(name) => panic!("{name} is a placeholder in {escaped}"),
        });
        prop_assert_eq!(pieces.collect::<String>(), text);
    }

    #[test]
    fn a_value_is_never_read_as_a_placeholder(before in "([$()a]{0,5}a)?", value in "[$()a]{0,8}", after in "[$()a]{0,5}") {
        let text = format!("{}$(a){}", placeholder::escape(&before), placeholder::escape(&after));
        let spec = spec(json!([{"name": "a", "value": placeholder::escape(&value)}]), json!({"tags": {"key": text}}));
        prop_assert_eq!(&offline(&spec).for_provider.tags.unwrap()["key"], &format!("{before}{value}{after}"));
    }

    #[test]
    fn any_text_is_parsed_or_refused_without_being_quoted(text in "[$()§.\n]{0,12}") {
        prop_assert!(placeholder::parse(&text).err().is_none_or(|error| !error.contains('§')));
    }
}

#[test]
fn transforms_run_in_order_and_lists_are_spliced_among_literals() {
    let parameters = json!([
        {"name": "zones", "value": "a, b ,c", "transforms": [{"split": ","}]},
        {"name": "subnets", "value": "$(zones)", "transforms": [{"map": {"a": "subnet-1", "b": "subnet-2", "c": "subnet-3"}}]},
        {"name": "joined", "value": "$(zones)", "transforms": [{"join": "-"}]},
        {"name": "second", "value": "$(zones)", "transforms": [{"select": 1}]},
        {"name": "none", "value": "", "transforms": [{"split": ","}]},
    ]);
    let written = json!({"subnetIds": ["subnet-0", "$(subnets)", "$(none)", "subnet-4"], "labels": {"zone-$(second)": "$(joined)"}});
    let wanted = json!({"subnetIds": ["subnet-0", "subnet-1", "subnet-2", "subnet-3", "subnet-4"], "labels": {"zone-b": "a-b-c"}});
    assert_eq!(filled(parameters, written), wanted);
}

#[test]
fn an_optional_parameter_without_a_value_drops_what_uses_it() {
    let written = json!({
        "diskSize": "$(no)",
        "instanceTypes": ["$(no)"],
        "labels": {"a": "x-$(no)", "$(no)": "b"},
        "taints": [{"key": "$(no)", "effect": "NoSchedule"}, {"key": "a", "value": "$(no)", "effect": "NoSchedule"}],
        "updateConfig": {"maxUnavailable": "$(no)"},
        "launchTemplate": {"id": "$(no)", "version": 2},
    });
    let wanted = json!({"labels": {}, "taints": [{"key": "a", "effect": "NoSchedule"}]});
    assert_eq!(filled(json!([{"name": "no", "optional": true}]), written), wanted);
}

#[test]
fn a_key_of_a_map_is_not_taken_for_a_literal_field() {
    let written = json!({"tags": {"region": "$(a)", "commitRef": "$(a)", "userData": "$(a)"}, "subnetIdRefs": [{"name": "$(a)"}]});
    let wanted =
        json!({"tags": {"region": "1", "commitRef": "1", "userData": "1"}, "subnetIdRefs": [{"name": "$(a)"}]});
    assert_eq!(filled(json!([{"name": "a", "value": 1}]), written), wanted);
}

#[test]
fn what_is_not_known_offline_is_neither_filled_in_nor_refused() {
    let parameters = json!([{"name": "a", "valueFrom": {"ssmParameter": {"name": "/a"}}}]);
    let written = json!({
        "nodeRoleArn": "$(a)",
        "instanceTypes": ["$(a)", "t3.small"],
        "capacityType": "$(a)",
        "scalingConfig": {"minSize": "$(a)", "maxSize": 2},
        "labels": {"$(a)": "$(aws.accountId)"},
        "launchTemplate": {"data": {"userDataTemplate": "$(a)", "metadataOptions": {"httpPutResponseHopLimit": "$(a)"}}},
    });
    assert_eq!(filled(parameters, written.clone()), written);
}

#[test]
fn mistakes_in_parameters_are_named_once() {
    let used = || json!({"tags": {"a": "$(a)", "b": "$(a)"}});
    let a = |value: &str, transforms: Json| json!([{"name": "a", "value": value, "transforms": transforms}]);
    assert_refused(
        json!([{"name": "a", "value": "$(b)"}, {"name": "b", "value": "$(a)"}]),
        used(),
        &["parameters[0]", "$(b)", "cycle"],
    );
    assert_refused(a("$(a)", json!([])), used(), &["cycle"]);
    assert_refused(a("x", json!([{"select": 0}])), used(), &["transforms[0]", "split it first"]);
    assert_refused(a("x", json!([{"split": ","}, {"select": 1}])), used(), &["transforms[1]", "list of 1"]);
    assert_refused(a("x", json!([{"split": ",", "join": "-"}])), used(), &["exactly one"]);
    assert_refused(a("huge", json!([{"map": {"small": "t3.small"}}])), used(), &["\"huge\"", "small"]);
    assert_refused(a(&",".repeat(256), json!([{"split": ","}])), used(), &["256 elements"]);
    assert_refused(json!([{"name": "a", "value": 1}, {"name": "a", "value": 2}]), used(), &["parameters[1]", "taken"]);
    assert_refused(a("x", json!([{"split": ","}])), json!({"version": "$(a)"}), &["forProvider.version", "is a list"]);
    assert_refused(a("x", json!([])), json!({"version": "$(b)"}), &["$(b) is not declared", "Declared: a."]);
}

#[test]
fn a_value_that_doubles_is_stopped_at_the_limit() {
    let doubling =
        (1..60).map(|step| json!({"name": format!("p{step}"), "value": format!("$(p{0})$(p{0})", step - 1)}));
    let parameters = std::iter::once(json!({"name": "p0", "value": "x"})).chain(doubling).collect();
    assert_refused(parameters, json!({"version": "$(p59)"}), &["\"p15\"", "16384 bytes"]);
}

#[test]
fn values_that_each_fit_are_stopped_by_the_budget_of_the_whole_object() {
    let copies = (1..40).map(|step| json!({"name": format!("p{step}"), "value": "$(p0)"}));
    let parameters = std::iter::once(json!({"name": "p0", "value": "x".repeat(16_000)})).chain(copies).collect();
    assert_refused(parameters, json!({"version": "$(p39)"}), &["\"p16\"", "256 KiB in all"]);
}

#[test]
fn security_groups_are_not_copied_to_every_interface_without_limit() {
    let ids: Vec<_> = (0..64).map(|id| format!("sg-{id}")).collect();
    let interfaces: Json = (0..17).map(|index| json!({"deviceIndex": index})).collect();
    let data = json!({"securityGroupIds": ids, "networkInterfaces": interfaces});
    assert_refused(json!([]), json!({"launchTemplate": {"data": data}}), &["17 network interfaces", "1024"]);
}

#[test]
fn every_number_must_resolve_to_one() {
    fn numbers(root: &Json, schema: &Json, wrap: &dyn Fn(Json) -> Json, found: &mut Vec<Json>) {
        if let Some(name) = schema["$ref"].as_str() {
            return numbers(root, root.pointer(&name[1..]).unwrap(), wrap, found);
        }
        if schema["x-kubernetes-int-or-string"] == true {
            found.push(wrap("$(n)".into()));
        }
        schema["anyOf"].as_array().into_iter().flatten().for_each(|choice| numbers(root, choice, wrap, found));
        if schema["items"].is_object() {
            numbers(root, &schema["items"], &|json| wrap(json!([json])), found);
        }
        for (key, member) in schema["properties"].as_object().into_iter().flatten() {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str);
            let block: Json = required.map(|key| (key, "1")).collect();
            let within = |json| {
                let mut block = block.clone();
                block[key] = json;
                wrap(block)
            };
            numbers(root, member, &within, found);
        }
    }
    let schema = json!(schemars::schema_for!(crate::api::ForProvider));
    let mut specs = Vec::new();
    numbers(&schema, &schema, &|json| json, &mut specs);
    assert!(specs.len() > 20, "{specs:?}");
    for written in specs {
        let problems = offline(&spec(json!([{"name": "n", "value": "many"}]), written.clone())).problems;
        assert!(
            problems.iter().any(|it| it.message.contains("many") && it.message.contains("$(n)")),
            "{written}: {problems:?}"
        );
    }
}

#[test]
fn mixed_architectures_are_found_by_name() {
    let parameters = json!([{"name": "size", "valueFrom": {"ssmParameter": {"name": "/a"}}, "default": "m7g.large"}]);
    assert_refused(
        parameters,
        json!({"instanceTypes": ["t3.small", "$(size)"]}),
        &["t3.small", "m7g.large", "$(size)"],
    );
}

#[test]
fn no_message_quotes_user_data_or_what_only_it_uses() {
    let data = |text: &str| json!({"launchTemplate": {"data": {"userDataTemplate": text}}});
    let mapped = json!([{"name": "a", "value": "hunter2", "transforms": [{"map": {"x": "y"}}]}]);
    let messages = [
        assert_refused(mapped, data("echo $(a)"), &["no entry for the value"]),
        assert_refused(json!([]), data("echo\necho $(cat hunter2)"), &["line 2"]),
        assert_refused(json!([]), data(&"hunter2 ".repeat(2040)), &["once wrapped", "16384"]),
    ];
    assert!(!messages.concat().contains("hunter2"));
}
