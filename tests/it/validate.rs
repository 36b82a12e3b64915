//! `paddock validate`, as a person reads it and as a script does.

use paddock_dev::harness::clean_command;

use crate::support::*;

const HEAD: &str = "apiVersion: eks.paddock.dev/v1alpha1\nkind: NodeGroup\nmetadata: {name: workers}\nspec:\n";

fn validate(args: &[&str], input: impl AsRef<[u8]>) -> Ran {
    let scratch = Scratch::new().unwrap();
    run_with_input(clean_command(PADDOCK, scratch.path()).arg("validate").args(args), input)
}

/// A manifest whose line 7 is `line`, within forProvider.
fn manifest(line: &str) -> String {
    format!("{HEAD}  forProvider:\n    clusterName: prod\n    {line}\n")
}

fn problems(input: impl AsRef<[u8]>) -> Vec<Value> {
    let ran = validate(&["--output", "json", "-"], input);
    let report: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    ran.exits(i32::from(report["valid"] == false));
    report["problems"].items().to_vec()
}

#[track_caller]
fn only_problem(input: &str) -> Value {
    let mut problems = problems(input);
    assert_eq!(problems.len(), 1, "{input}\n{problems:?}");
    problems.remove(0)
}

#[test]
fn a_problem_comes_with_its_place_its_line_and_a_fix() {
    let ran = validate(&["-"], manifest("version: 1.30"));
    let expected = r#"error: <stdin>:7:14: spec.forProvider.version: must be text, not the number 1.3
  |
7 |     version: 1.30
  |              ^^^^
  |
  = help: put it in quotes: "1.30"

"#;
    assert_eq!(ran.exits(1), expected);
    assert_eq!(ran.stderr, "1 object checked, 1 problem\n");
}

#[test]
fn a_value_of_the_wrong_type_is_written_again_and_then_passes() {
    for (field, written, fixed) in [
        ("labels", "team=data, tier=1", r#"{team: data, tier: "1"}"#),
        ("labels", r#"'{"team": "data"}'"#, "{team: data}"),
        ("labels", "[team=data]", "{team: data}"),
        ("tags", "[{Key: cost, Value: 1.10}, {key: a, value: 'b, c'}]", r#"{cost: "1.10", a: "b, c"}"#),
        ("instanceTypes", "t3.small,t3.large", "[t3.small, t3.large]"),
    ] {
        assert_eq!(only_problem(&manifest(&format!("{field}: {written}")))["fix"], format!("write {fixed}"));
        assert_eq!(problems(manifest(&format!("{field}: {fixed}"))), [""; 0]);
    }
}

#[test]
fn a_slip_gets_a_suggestion() {
    for (line, fix) in [
        ("nodegroupName: a", "did you mean nodeGroupName?"),
        ("instance_types: [t3.small]", "did you mean instanceTypes?"),
        ("subnets: [subnet-a]", "did you mean subnetIds?"),
        ("scalingConfig: {desiredCapacity: 1}", "did you mean desiredSize?"),
        ("maxSize: 3", "move it to spec.forProvider.scalingConfig.maxSize"),
        ("deletionPolicy: Orphan", "move it to spec.deletionPolicy"),
        ("scalingConfig: {colour: red}", "the fields here are desiredSize, maxSize, minSize"),
        ("subnetIdSelector: {policy: {resolve: always}}", "did you mean Always?"),
        ("scalingConfig: [{minSize: 1}]", "write the fields directly, without the - of a list"),
        ("labels: {spot: yes}", r#"put it in quotes: "yes""#),
        ("forceUpdateVersion: 'true'", "write true, without quotes"),
    ] {
        assert_eq!(only_problem(&manifest(line))["fix"], fix);
    }
}

#[test]
fn what_only_the_controller_would_refuse_is_found_too() {
    let beside = |line: &str, more: &str| format!("{}  {more}\n", manifest(line));
    let named = |metadata: &str| manifest("").replace("name: workers", metadata);
    for (input, field, words) in [
        (named("name: a.b"), "metadata.name", "set forProvider.nodeGroupName"),
        (
            named("name: a, annotations: {crossplane.io/external-name: 'dev:a'}"),
            "metadata.annotations[crossplane.io/external-name]",
            "make them agree",
        ),
        (manifest("instanceTypes: [t3.small, m7g.large]"), "spec.forProvider.instanceTypes", "arm64"),
        (beside("diskSize: $(sise)", "parameters: [{name: size, value: 1}]"), "spec.forProvider.diskSize", "size"),
        (beside("diskSize: $(a)", "parameters: [{name: a, value: big}]"), "spec.forProvider.diskSize", "big"),
        (beside("diskSize: $(a)", "parameters: [{name: a, value: $(a)}]"), "spec.parameters[0]", "cycle"),
        (
            beside("", "upgrade: {windows: [{start: '02:00', duration: 1h, timeZone: Europe/Stokholm}]}"),
            "spec.upgrade.windows[0].timeZone",
            "Europe/Stokholm",
        ),
    ] {
        let problem = only_problem(&input);
        assert_eq!((problem["field"].text(), problem["refusedBy"].text()), (field, "controller"));
        assert_contains(problem["message"].text(), &[words]);
    }
}

#[test]
fn a_value_that_is_not_known_offline_is_no_problem() {
    let input = manifest("nodeGroupName: $(a)") + "  parameters: [{name: a, valueFrom: {ssmParameter: {name: /a}}}]\n";
    assert_eq!(problems(input.replace("prod", "$(a)")), [""; 0]);
}

#[test]
fn other_kinds_are_passed_over_but_a_slip_in_our_own_is_not() {
    let foreign = "apiVersion: eks.aws.upbound.io/v1beta1\nkind: NodeGroup\nspec: {a: b}\n---\njust text\n---\n";
    let ran = validate(&["-"], format!("{foreign}{}", manifest("")));
    assert_eq!(ran.exits(0), "");
    assert_eq!(ran.stderr, "1 object checked, 0 problems; 2 documents of other kinds passed over\n");
    for (right, wrong, field) in
        [("v1alpha1", "v1", "apiVersion"), ("paddock", "padock", "apiVersion"), ("NodeGroup", "Nodegroup", "kind")]
    {
        assert_eq!(only_problem(&manifest("").replace(right, wrong))["field"], field);
    }
}

#[test]
fn a_key_written_twice_is_named_with_both_lines() {
    let problem = only_problem(&manifest("clusterName: dev"));
    assert_eq!(problem["line"], 7);
    assert_contains(problem["message"].text(), &["clusterName", "line 6"]);
}

#[test]
fn a_file_that_cannot_be_read_does_not_stop_the_others() {
    let scratch = Scratch::new().unwrap();
    scratch.write("a.yaml", "a: [").unwrap();
    scratch.write("b.yaml", manifest("diskSize: 0")).unwrap();
    let ran = validate(&[scratch.path().to_str().unwrap()], "");
    assert_contains(ran.exits(2), &["b.yaml:7:15: spec.forProvider.diskSize"]);
    assert_contains(&ran.stderr, &["a.yaml:", "1 file could not be read"]);
}

#[test]
fn an_empty_input_does_not_pass_for_a_valid_one() {
    let ran = validate(&["-"], "# nothing\n");
    ran.exits(2);
    assert_eq!(ran.stderr, "error: the input holds no document\n");
}

#[test]
fn a_file_saved_another_way_gives_the_same_result() {
    let clean = manifest("labels: {café: a, b: 1.30}");
    let expected = problems(&clean);
    assert_eq!(expected.len(), 2);
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(problems(utf16), expected);
    for variant in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.trim_end().to_owned(),
        format!("{clean}---\n# nothing\n---\n"),
    ] {
        assert_eq!(problems(&variant), expected, "{variant:?}");
    }
}

#[test]
fn an_object_exported_from_a_cluster_passes() {
    let w = World::idle();
    w.create("workers", "");
    w.patch_status("workers", "externalName: 'prod:workers'");
    let list = w.kubectl(&["get", "nodegroups", "--output", "yaml", "--show-managed-fields"]);
    assert_eq!(validate(&["-"], list.exits(0)).stderr, "1 object checked, 0 problems\n");
}

#[test]
fn text_from_a_file_cannot_command_the_terminal() {
    let ran = validate(&["-"], manifest(r#"labels: {"\e[2J\u202e": a}"#));
    assert!(!ran.exits(1).contains(['\u{1b}', '\u{202e}']), "{}", ran.stdout);
    assert_contains(&ran.stdout, &[r"labels[\u001b[2J\u202e]"]);
}

#[test]
fn a_warning_is_shown_with_its_line_and_fails_nothing() {
    let input = manifest("version: '1.33'") + "  upgrade: {version: FollowCluster}\n";
    let ran = validate(&["-"], &input);
    assert!(ran.exits(0).starts_with("warning: <stdin>:8:22: spec.upgrade.version: FollowCluster does"), "{ran:?}");
    assert_eq!(ran.stderr, "1 object checked, 0 problems, 1 warning\n");
    let report = validate(&["--output", "json", "-"], &input).exits(0).value();
    assert_eq!((&report["valid"], &report["warnings"][0]["field"]), (&json!(true), &json!("spec.upgrade.version")));
}

#[test]
fn a_plan_is_held_against_itself_and_against_the_groups_beside_it() {
    let group = |name: &str, namespace: Option<&str>, plan: &str| {
        let mut group = node_group(name, json!({"upgrade": {"rolloutPlan": plan}}));
        group["metadata"]["namespace"] = json!(namespace);
        format!("--- {group}\n")
    };
    let plan = "---
apiVersion: eks.paddock.dev/v1alpha1
kind: RolloutPlan
metadata: {name: fleet}
spec:
  blockedReleases: [1.33.5-20261114]
  stages:
    - {name: dev, namespaces: [a], approved: [1.33.5-20261201, 1.33.5-20261114]}
    - {name: prod, namespaces: [a], selector: {matchLabels: {stage: prod}}}
status: {observedGeneration: 1}";
    let groups = [
        group("staged", Some("a"), "fleet"),
        group("lost", Some("b"), "fleet"),
        group("anywhere", None, "fleet"),
        group("elsewhere", Some("b"), "other"),
    ];
    let report = validate(&["--output", "json", "-"], groups.concat() + plan).exits(0).value();
    let found: Value = report["warnings"].items().iter().map(|it| json!([it["object"], it["field"]])).collect();
    let expected = json!([
        ["RolloutPlan/fleet", "spec.stages[0].approved[1]"],
        ["RolloutPlan/fleet", "spec.stages[1].name"],
        ["NodeGroup/lost", "spec.upgrade.rolloutPlan"],
    ]);
    assert_eq!(found, expected);
}

#[test]
fn a_release_of_another_minor_than_the_written_version_is_for_the_controller_to_refuse() {
    let beside = |release: &str| manifest(&format!("version: '1.33'\n    releaseVersion: {release}"));
    let problem = only_problem(&beside("1.32.9-20261201"));
    assert_eq!([&problem["field"], &problem["refusedBy"]], ["spec.forProvider.releaseVersion", "controller"]);
    for release in ["1.33.5-20261201", "1.33-2026.02.14", "1.47.0-abcdef12"] {
        assert_eq!(problems(beside(release)), [Value::Null; 0], "{release}");
    }
}

#[test]
fn an_annotation_that_would_do_nothing_is_named_with_what_to_write() {
    let annotated =
        |entries: &str| manifest("").replace("name: workers", &format!("name: a, annotations: {{{entries}}}"));
    let ran = validate(&["-"], annotated("paddock.dev/pause: 'true', paddock.dev/retire: 'true'"));
    assert_contains(
        ran.exits(0),
        &["<stdin>:3:35", "did you mean paddock.dev/paused?", "the name in EKS of the old group"],
    );
    assert_eq!(ran.stderr, "1 object checked, 0 problems, 2 warnings\n");

    let until = |value: &str| annotated(&format!("paddock.dev/roll-now-until: {value}"));
    for (value, words) in [("4h", "a length of time"), ("2026-01-03", "no time"), ("2026-01-03T04:00:00", "offset")] {
        let problem = only_problem(&until(value));
        assert_eq!(problem["refusedBy"], "controller");
        assert_contains(problem["message"].text(), &[words]);
    }
    for value in ["2026-01-03T04:00:00Z", "2026-01-03 04:00+01:00", "''"] {
        assert_eq!(validate(&["-"], until(value)).stderr, "1 object checked, 0 problems\n");
    }
}

/// The NodeGroup `name` for the group prod:workers, with `patch` merged in.
fn claimant(name: &str, patch: &str) -> String {
    let mut group = node_group(name, "forProvider: {nodeGroupName: workers}");
    merge(&mut group, &patch.value());
    format!("--- {group}\n")
}

#[test]
fn two_objects_for_one_group_are_a_problem_where_that_is_certain_and_else_a_warning() {
    let config = |name: &str, spec: &str| {
        let head = "apiVersion: eks.paddock.dev/v1alpha1, kind: ProviderConfig";
        format!("--- {{{head}, metadata: {{name: {name}}}, spec: {{allowedNamespaces: [a], {spec}}}}}\n")
    };
    let role = |name: &str| format!("assumeRole: {{roleArn: 'arn:aws:iam::444455556666:role/{name}'}}");
    let configs =
        [config("one", &role("one")), config("two", &role("two")), config("west", "region: us-west-2")].concat();
    let north = "spec: {forProvider: {region: eu-north-1}}";
    let through = |config: &str| format!("spec: {{providerConfigRef: {{name: {config}}}}}");
    let by_ref = |name: &str| format!("spec: {{forProvider: {{clusterName: null, clusterNameRef: {{name: {name}}}}}}}");
    let late =
        |source: &str| format!("spec: {{parameters: [{{name: a, {source}}}], forProvider: {{nodeGroupName: $(a)}}}}");
    let annotated = "{metadata: {annotations: {crossplane.io/external-name: 'prod:workers'}}, spec: {forProvider: {nodeGroupName: null}}}";
    let table: [(&str, &str, [usize; 2]); 15] = [
        ("", "", [1, 0]),
        (north, north, [1, 0]),
        ("", annotated, [1, 0]),
        ("", &late("value: workers"), [1, 0]),
        (&through("one"), &through("two"), [1, 0]),
        (&by_ref("a"), &by_ref("a"), [1, 0]),
        (north, "", [0, 1]),
        ("", north, [0, 1]),
        ("", "metadata: {namespace: other}", [0, 1]),
        (north, &through("west"), [0, 0]),
        ("", &through("unseen"), [0, 0]),
        (&by_ref("a"), &by_ref("b"), [0, 0]),
        ("", "spec: {forProvider: {clusterName: dev}}", [0, 0]),
        ("", "spec: {managementPolicies: [Observe]}", [0, 0]),
        ("", &late("default: workers, valueFrom: {ssmParameter: {name: /a}}"), [0, 0]),
    ];
    for (first, second, counts) in table {
        let ran = validate(&["-o", "json", "-"], claimant("a", first) + &claimant("b", second) + &configs);
        let report: Value = serde_json::from_str(ran.exits(counts[0] as i32)).unwrap();
        let found = ["problems", "warnings"].map(|list| report[list].items());
        assert_eq!(found.map(<[_]>::len), counts, "{first} and {second}: {report}");
        for finding in found.concat() {
            assert_contains(finding["message"].text(), &["two objects name", "workers", "NodeGroup a at <stdin>:1"]);
        }
    }
}

#[test]
fn an_object_is_given_twice_only_within_one_folder_or_for_one_group() {
    let scratch = Scratch::new().unwrap();
    let of = |cluster: &str| claimant("workers", &format!("spec: {{forProvider: {{clusterName: {cluster}}}}}"));
    let freeze =
        "--- {apiVersion: eks.paddock.dev/v1alpha1, kind: Freeze, metadata: {name: a}, spec: {namespaces: [a]}}\n";
    for (file, content) in [
        ("dev/a.yaml", of("dev") + freeze),
        ("prod/a.yaml", of("prod") + freeze),
        (
            "prod/b.yaml",
            of("other")
                + freeze
                + &claimant("workers", "{metadata: {namespace: b}, spec: {forProvider: {clusterName: b}}}"),
        ),
        ("stale/a.yaml", claimant("workers", "spec: {forProvider: {region: eu-north-1}}")),
    ] {
        std::fs::create_dir_all(scratch.path().join(file).parent().unwrap()).unwrap();
        scratch.write(file, content).unwrap();
    }
    let mut command = clean_command(PADDOCK, scratch.path());
    let ran = run_with_input(command.current_dir(scratch.path()).args(["validate", "-o", "json", "."]), "");
    let report = ran.exits(0).value();
    let found: Value = report["warnings"].items().iter().map(|it| json!([it["file"], it["message"]])).collect();
    let expected = json!([
        ["./prod/b.yaml", "the NodeGroup workers is given twice: here and at ./prod/a.yaml:1"],
        ["./prod/b.yaml", "the Freeze a is given twice: here and at ./prod/a.yaml:2"],
        [
            "./stale/a.yaml",
            "two objects name prod:workers: this one, and the NodeGroup workers at ./prod/a.yaml:1, \
             if the one without a region is in eu-north-1 too"
        ],
    ]);
    assert_eq!(found, expected);
}
