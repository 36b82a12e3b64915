//! `diff` sees every field of a spec, and gives each the effect that the engine does.

use std::collections::BTreeSet;

use super::*;

/// For each leaf below `schema`: its path, and the least content without it, with one value and with another.
fn variants(schema: &Value) -> Vec<(String, [Value; 3])> {
    let wrapped = |inner: &Value, step: &str, wrap: &dyn Fn(Value) -> Value| -> Vec<_> {
        variants(inner).into_iter().map(|(path, values)| (format!("{step}{path}"), values.map(wrap))).collect()
    };
    if schema["properties"].is_object() {
        let member = |(name, inner): (&String, &Value)| {
            let required = schema["required"].items().iter().map(Value::text);
            let least: Value = required.map(|it| (it, variants(&schema["properties"][it])[0].1[1].clone())).collect();
            wrapped(inner, &format!(".{name}"), &|value| {
                let mut block = least.clone();
                block[name] = value;
                block.as_object_mut().unwrap().retain(|_, value| !value.is_null());
                block
            })
        };
        return schema["properties"].as_object().unwrap().iter().flat_map(member).collect();
    }
    let unless_null = |value: Value, wrap: fn(Value) -> Value| if value.is_null() { value } else { wrap(value) };
    let [one, other] = match schema["type"].as_str() {
        Some("array") => return wrapped(&schema["items"], "[]", &|it| unless_null(it, |it| json!([it]))),
        Some("object") => {
            return wrapped(&schema["additionalProperties"], ".*", &|it| unless_null(it, |it| json!({"key": it})));
        }
        _ if schema["enum"].is_array() => {
            let values: Vec<_> = schema["enum"].items().iter().filter(|it| it.is_string()).cloned().collect();
            [values[0].clone(), values[values.len() - 1].clone()]
        }
        Some("boolean") => [json!(false), json!(true)],
        Some("string") => [json!("a"), json!("b")],
        _ => [json!(7), json!(8)],
    };
    vec![(String::new(), [Value::Null, one, other])]
}

#[test]
fn changing_or_setting_any_one_field_is_a_difference() {
    let all = variants(&crate::generated::schemas()[0]["properties"]["spec"]);
    assert!(all.len() > 200, "{}", all.len());
    let side = |at: usize| -> Vec<Value> {
        let object = |(path, specs): &(String, [Value; 3])| {
            let mut spec = specs[at].clone();
            // A parameter means something only where it has a source, and is used.
            if path.starts_with(".parameters") {
                spec["forProvider"]["labels"] = json!({"used": "$(b)$(a)"});
                if !path.contains(".value") {
                    spec["parameters"][0]["valueFrom"] = json!({"ssmParameter": {"name": "source"}});
                }
            }
            json!({"apiVersion": "eks.paddock.dev/v1alpha1", "kind": "NodeGroup", "metadata": {"name": path}, "spec": spec})
        };
        all.iter().map(object).collect()
    };
    for old in [0, 1] {
        let report = diff(&side(old), &side(2), &["-o", "json"]).exits(1).value();
        let groups = report["groups"].items();
        let missed: Vec<_> = groups.iter().filter(|it| it["status"] != "Changed").map(|it| &it["name"]).collect();
        assert_eq!((groups.len(), missed), (all.len(), Vec::new()));
        // Only another account cannot be judged.
        let unknown: Vec<_> = groups.iter().filter(|it| risks(it) == ALL).map(|it| it["name"].text()).collect();
        assert_eq!(unknown, [".providerConfigRef.name"]);
    }
}

const OWN: &str = "launchTemplate: {data: {diskSize: 30}}";
const NAMED: &str = "launchTemplate: {name: golden, version: 1}";

/// What the group starts with, and the edit, below `forProvider`.
const EDITS: [(&str, &str); 42] = [
    ("region: eu-north-1", "region: eu-west-1"),
    ("", "clusterName: other"),
    ("", "nodeGroupName: renamed"),
    ("", "nodeRoleArn: 'arn:aws:iam::111122223333:role/other'"),
    ("", "subnetIds: [subnet-a]"),
    ("instanceTypes: [m5.large]", "instanceTypes: [m5.xlarge]"),
    ("instanceTypes: [m5.large]", "instanceTypes: null"),
    ("", "capacityType: SPOT"),
    ("", "amiType: BOTTLEROCKET_x86_64"),
    ("", "amiFamily: Bottlerocket"),
    ("diskSize: 30", "diskSize: 40"),
    ("remoteAccess: {ec2SshKey: ops}", "remoteAccess: {ec2SshKey: other}"),
    ("remoteAccess: {ec2SshKey: ops, sourceSecurityGroupIds: [sg-a]}", "remoteAccess: {sourceSecurityGroupIds: null}"),
    ("version: '1.32'", "version: '1.33'"),
    ("version: '1.32'", "version: null"),
    ("", "releaseVersion: 1.33.1-20250801"),
    ("", "scalingConfig: {minSize: 2}"),
    ("", "scalingConfig: {maxSize: 9}"),
    ("scalingConfig: {desiredSize: 3}", "scalingConfig: {maxSize: 2, desiredSize: null}"),
    ("scalingConfig: {desiredSize: 2}", "scalingConfig: {desiredSize: 1}"),
    ("scalingConfig: {desiredSize: 2}", "scalingConfig: {desiredSize: 3}"),
    ("labels: {a: b}", "labels: null"),
    ("", "taints: [{key: a, effect: NoExecute}]"),
    ("tags: {a: b}", "tags: null"),
    ("", "autoScalingGroupTags: [{key: a, value: b}]"),
    ("", "updateConfig: {maxUnavailable: 2}"),
    ("", "nodeRepairConfig: {enabled: true}"),
    ("", "warmPoolConfig: {enabled: true}"),
    ("", "forceUpdateVersion: true"),
    ("", OWN),
    ("", NAMED),
    (OWN, "launchTemplate: {data: {diskSize: 40}}"),
    (OWN, "launchTemplate: null"),
    (OWN, "launchTemplate: {data: null, name: golden}"),
    (OWN, "launchTemplate: {data: {imageId: ami-0123456789abcdef0, joinCluster: true}}"),
    (OWN, "launchTemplate: {data: {instanceType: m5.large}}"),
    ("launchTemplate: {data: {instanceType: m5.large}}", "launchTemplate: {data: {instanceType: m5.xlarge}}"),
    (NAMED, "launchTemplate: {version: 2}"),
    (NAMED, "launchTemplate: {version: null}"),
    (NAMED, "launchTemplate: null"),
    (NAMED, "launchTemplate: {name: silver}"),
    (NAMED, "launchTemplate: {name: null, version: null, data: {diskSize: 30}}"),
];

#[test]
fn diff_and_plan_agree_on_what_each_edit_does() {
    let w = World::setup().flag("--poll-interval", "2s").start();
    w.aws.configure(|settings| settings.groups_per_cluster = 100);
    w.aws.add_cluster("other", "1.33");
    let golden = w.aws.add_template("golden", "EbsOptimized: 'true'");
    w.aws.add_template_version(&golden, "EbsOptimized: 'false'");
    w.aws.add_template("silver", "EbsOptimized: 'true'");
    let patch = |fields: &str| json!({"spec": {"forProvider": format!("{{{fields}}}").value()}});
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (index, (before, edit)) in EDITS.into_iter().enumerate() {
        let group = with(node_group(&format!("g{index}"), "replacementPolicy: CreateBeforeDelete"), patch(before));
        w.apply(&group);
        new.push(with(group.clone(), patch(edit)));
        old.push(group);
    }
    old.iter().for_each(|group| drop(w.wait_synced(group["metadata"]["name"].text())));
    w.controller().kill();
    let planned = plan(&w, &new, &["-o", "json"]).exits(1).value();
    let compared = diff(&old, &new, &["-o", "json"]).exits(1).value();

    let effects = ["InPlace", "RemovesNodes", "RollsNodes", "Replaces"];
    let judged = |report: &Value, index: usize| {
        let group = entry(report, &format!("g{index}"));
        let worst = effects.iter().rfind(|effect| group["changes"].items().iter().any(|it| it["effect"] == **effect));
        (worst, risks(group))
    };
    for (index, edit) in EDITS.iter().enumerate() {
        let (mut by_diff, mut by_plan) = (judged(&compared, index), judged(&planned, index));
        // Offline a replacement is not certain, so a roll beside it still counts.
        by_diff.1 = by_diff.1.replace("roll,replace", "replace");
        // Of a move that is refused, `diff` also names what it would take.
        if by_plan == (Some(&"Replaces"), "hold".into()) {
            by_plan.1 = "replace,hold".into();
        }
        assert_eq!(by_diff, by_plan, "{edit:?}: {}", entry(&planned, &format!("g{index}")));
    }

    let page = std::fs::read_to_string(repository().join("docs/api.md")).unwrap();
    let table = page.split_once("| Effect | Fields |").unwrap().1.split_once("\n\n").unwrap().0;
    let fields = table.lines().flat_map(|row| row.split('`').skip(3).step_by(2));
    assert!(fields.clone().count() > 20, "{table}");
    let changes = planned["groups"].items().iter().flat_map(|group| group["changes"].items());
    let changed: BTreeSet<_> = changes.map(|change| change["field"].text()).collect();
    let untried: Vec<_> = fields.filter(|field| !changed.iter().any(|path| path.starts_with(field))).collect();
    assert_eq!(untried, [""; 0]);
}
