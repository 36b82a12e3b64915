//! `paddock import`: live groups become NodeGroups that change nothing but the owner tag.

use fastrand::Rng;

use crate::support::*;

pub fn import(w: &World, flags: &[&str]) -> Ran {
    w.paddock(&[&["import", "--cluster", CLUSTER, "--aws-rate-limit", "1000"], flags].concat())
}

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

/// One of `choices`, which are YAML, or nothing.
fn maybe(random: &mut Rng, request: &mut Value, choices: &[&str]) {
    merge(request, &pick(random, &[choices, &[""]].concat()).value());
}

/// A group as another tool might have made it, with values that trip YAML readers and placeholders.
fn add_random_group(aws: &Sim, name: &str, random: &mut Rng) {
    let (min, extra) = (random.u8(..3), random.u8(1..6));
    let mut request = json!({
        "subnets": SUBNETS[random.usize(..3)..],
        "scalingConfig": {"minSize": min, "maxSize": min + extra, "desiredSize": min + random.u8(..=extra)},
    });
    let plain = "{launchTemplate: {name: plain, version: '1'}, instanceTypes: [c5.large]}";
    let machines = [
        "{instanceTypes: [m5.xlarge, m5.large], capacityType: SPOT, diskSize: 80}",
        "{instanceTypes: [t4g.small], amiType: BOTTLEROCKET_ARM_64}",
        "{amiType: AL2_x86_64, version: '1.30', releaseVersion: 1.30.2-20240101}",
        "{amiType: WINDOWS_CORE_2022_x86_64, remoteAccess: {ec2SshKey: ops}}",
        "{remoteAccess: {ec2SshKey: ops, sourceSecurityGroups: [sg-0b, sg-0a]}, version: '1.32'}",
        "{warmPoolConfig: {enabled: true, minSize: 1}}",
        plain,
        "{launchTemplate: {name: typed}}",
        "{launchTemplate: {name: custom}}",
    ];
    maybe(random, &mut request, &machines);
    maybe(random, &mut request, &["labels: {team: data}", "labels: {a: 'yes', b: '1.30', example.com/c: '010'}"]);
    let taints = [
        "taints: [{key: a, effect: NO_SCHEDULE}]",
        "taints: [{key: a, value: 'true', effect: NO_EXECUTE}, {key: a, value: b, effect: PREFER_NO_SCHEDULE}]",
    ];
    maybe(random, &mut request, &taints);
    let tags = [
        "tags: {'aws:cloudformation:stack-name': nodes}",
        "tags: {Name: 'a: b # c', empty: '', 'no': 'null', 'aws:x': z, ägare: Åsa}",
        "tags: {'$(key)': '$(aws.region) $$(x) $'}",
    ];
    maybe(random, &mut request, &tags);
    let updates =
        ["updateConfig: {maxUnavailablePercentage: 25}", "updateConfig: {maxUnavailable: 1, updateStrategy: MINIMAL}"];
    maybe(random, &mut request, &updates);
    let repairs = [
        "nodeRepairConfig: {enabled: false}",
        "nodeRepairConfig: {enabled: true, maxParallelNodesRepairedCount: 2, nodeRepairConfigOverrides: \
         [{nodeMonitoringCondition: A, nodeUnhealthyReason: B, minRepairWaitTimeMins: 9, repairAction: Reboot}]}",
    ];
    maybe(random, &mut request, &repairs);
    aws.add_group(name, request);
}

#[test]
fn random_live_groups_are_adopted_with_only_the_owner_tag() {
    const GROUPS: usize = 40;
    let w = World::idle();
    w.aws.configure(|settings| (settings.page_size, settings.groups_per_cluster) = (7, GROUPS));
    w.aws.add_template("plain", "KeyName: ops");
    w.aws.add_template_version("plain", "KeyName: newer");
    w.aws.add_template("typed", "{InstanceType: m5.large, SecurityGroupId: [sg-0c]}");
    w.aws.add_template("custom", "ImageId: ami-0123456789abcdef0");
    let mut random = Rng::with_seed(8);
    for n in 0..GROUPS {
        // Pairs of names that Kubernetes cannot tell apart.
        let name = if n % 2 == 0 { format!("Pool_{}", n / 2) } else { format!("pool-{}", n / 2) };
        add_random_group(&w.aws, &name, &mut random);
    }

    let imported = import(&w, &[]);
    assert!(!imported.stderr.contains("note:"), "{}", imported.stderr);
    let file = w.scratch.write("imported.yaml", imported.exits(0)).unwrap();
    let file = file.to_str().unwrap();
    assert_eq!(import(&w, &[]).exits(0), imported.stdout);
    w.paddock(&["validate", file]).exits(0);

    let plan = || w.paddock(&["plan", file, "--installation-id", "test", "--aws-rate-limit", "1000", "-o", "json"]);
    let planned: Value = serde_json::from_str(plan().exits(1)).unwrap();
    assert_eq!(planned["groups"].items().len(), GROUPS);
    for group in planned["groups"].items() {
        let to = w.owner_tag(group["name"].text());
        let tag =
            json!({"field": "tags[paddock.dev/owner]", "from": null, "to": to, "effect": "InPlace", "applies": true});
        assert_eq!(
            (&group["action"], &group["changes"], &group["holds"]),
            (&json!("Adopt"), &json!([tag]), &json!([]))
        );
    }
    assert!(w.aws.writes().is_empty());

    w.kubectl(&["apply", "--server-side", "-f", file]).exits(0);
    w.run();
    w.wait_until("all to be synced", || w.kube.list("NodeGroup").unwrap().iter().all(is_synced));
    w.assert_quiet_for(2);
    assert_eq!(w.aws.written(), ["TagResource"; GROUPS]);
    plan().exits(0);
}

#[test]
fn the_manifest_is_tidy_and_leaves_the_size_and_the_release_alone() {
    let w = World::idle();
    w.aws.add_group("Workers", "{labels: {team: data}, subnets: [subnet-b, subnet-a]}");
    w.aws.add_group("others", "");
    let expected = "\
apiVersion: eks.paddock.dev/v1alpha1
kind: NodeGroup
metadata:
  name: workers
  namespace: platform
spec:
  providerConfigRef:
    name: prod
  adoptionPolicy: IfUnowned
  deletionPolicy: Orphan
  forProvider:
    region: eu-north-1
    clusterName: prod
    nodeGroupName: Workers
    nodeRoleArn: arn:aws:iam::111122223333:role/nodes
    subnetIds:
      - subnet-a
      - subnet-b
    scalingConfig:
      minSize: 1
      maxSize: 2
    instanceTypes:
      - t3.medium
    capacityType: ON_DEMAND
    amiType: AL2023_x86_64_STANDARD
    diskSize: 20
    version: \"1.33\"
    labels:
      team: data
    updateConfig:
      maxUnavailable: 1
";
    assert_eq!(
        import(&w, &["--node-group", "Workers", "-n", "platform", "--provider-config", "prod"]).exits(0),
        expected
    );
}

#[test]
fn what_the_old_tool_must_keep_is_listed() {
    let w = World::idle();
    let template = w.aws.add_template("base", "NetworkInterface: [{DeviceIndex: 0, SecurityGroupId: [sg-0nodes]}]");
    w.aws.add_group("a", "launchTemplate: {name: base}");
    w.aws.add_group("b", "remoteAccess: {ec2SshKey: ops, sourceSecurityGroups: [sg-0bastion]}");
    let kept = [
        &format!("IAM role {ROLE} (used by a, b)"),
        &format!("launch template {template} base (used by a)"),
        "security group sg-0nodes (used by a)",
        "security group sg-0bastion (used by b)",
    ];
    assert_contains(&import(&w, &[]).stderr, &kept);
}

#[test]
fn what_a_spec_cannot_hold_is_left_out_whole_and_named() {
    let w = World::idle();
    w.aws.add_template("gone", "KeyName: ops");
    w.aws.add_group("legacy", "{launchTemplate: {name: gone}, labels: {a: b, node-role.kubernetes.io/worker: x}}");
    w.aws.remove_template("gone");
    let imported = import(&w, &[]);
    assert_contains(&imported.stderr, &["labels is left out", "node-role", "launchTemplate is left out"]);

    w.apply(imported.exits(0));
    w.run();
    w.wait_synced("legacy");
    assert_eq!(w.aws.written(), ["TagResource"]);
}

#[test]
fn one_unreadable_group_fails_the_command_but_not_the_others() {
    let w = World::idle();
    for name in ["denied", "leaving", "taken"] {
        w.aws.add_group(name, "tags: {paddock.dev/owner: other/ns/name}");
    }
    let _hold = w.aws.hold(Phase::Delete);
    w.aws.start_delete("leaving").unwrap();
    w.aws.inject(Fault::deny().group("denied"));
    let imported = import(&w, &[]);
    assert_eq!(imported.exits(2).value()["metadata"]["name"], "taken");
    let remarks =
        ["error: denied: DescribeNodegroup", "leaving: it is being deleted", "owned by other/ns/name", "1 of 3"];
    assert_contains(&imported.stderr, &remarks);
}

#[test]
fn a_wrong_name_or_region_is_an_error_that_says_where_it_looked() {
    let w = World::idle();
    assert_eq!(import(&w, &[]).exits(0), "");
    for (flags, cause) in [
        (["--region", "us-west-2"], "no cluster prod in the account 111122223333 and the region us-west-2"),
        (["--region", "Stockholm"], "not the name of an AWS region"),
        (["--node-group", "other"], "prod has no such node group"),
    ] {
        let ran = import(&w, &flags);
        assert_eq!(ran.exits(2), "");
        assert_contains(&ran.stderr, &[cause]);
    }
}

#[test]
fn the_sdks_number_of_attempts_is_honoured_and_a_bad_one_does_no_harm() {
    let w = World::idle();
    w.aws.inject(Fault::unavailable().on("ListNodegroups"));
    for (setting, attempts) in [("1", 1), ("4", 4), ("0", 1), ("many", 3)] {
        let mut command = w.command("paddock");
        command.args(["import", "--cluster", CLUSTER]).env("AWS_MAX_ATTEMPTS", setting).env("AWS_RETRY_MODE", "legacy");
        run_with_input(&mut command, "").exits(2);
        assert_eq!(w.aws.count("ListNodegroups"), attempts, "{setting}");
        w.aws.take_calls();
    }
}

#[test]
fn several_clusters_give_names_that_neither_collide_nor_change() {
    let w = World::idle();
    w.aws.configure(|settings| settings.page_size = 2);
    ["a", "a-b", "empty"].iter().for_each(|cluster| w.aws.add_cluster(cluster, "1.33"));
    w.aws.add_template("shared", "KeyName: ops");
    for group in ["a:b-c", "a-b:c", "a:workers", "prod:workers"] {
        w.aws.add_group(group, if group.ends_with("workers") { "launchTemplate: {name: shared}" } else { "" });
    }
    let run = |flags: &str| {
        w.paddock(&["import", "--aws-rate-limit", "1000"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
    };
    let names = |ran: &Ran, code| -> Vec<String> {
        ran.exits(code).documents().iter().map(|it| it["metadata"]["name"].text().into()).collect()
    };

    let all = run("--all-clusters");
    assert_eq!(names(&all, 0), ["a.b-c", "a.workers", "a-b.c", "prod.workers"]);
    assert_contains(
        &all.stderr,
        &["4 of 4 node groups in 4 of 4 clusters", "shared (used by a:workers, prod:workers)"],
    );
    assert_eq!(w.aws.count("ListClusters"), 2);
    assert_eq!(run("--cluster prod --cluster a-b --cluster a --cluster prod").exits(0), all.stdout);
    assert_eq!(names(&run("--all-clusters --node-group workers"), 0), ["a.workers", "prod.workers"]);
    assert_eq!(names(&run("--all-clusters --node-group a:workers --node-group c"), 0), ["a.workers", "a-b.c"]);

    // Two objects cannot both own a template.
    let owning = run("--all-clusters --own-launch-templates");
    assert_contains(
        &owning.stderr,
        &["a:workers: the launch template is only referred to, since prod:workers uses it"],
    );
    assert!(!owning.exits(0).contains("keyName"), "{}", owning.stdout);

    let denied = w.aws.inject(Fault::deny().on("ListNodegroups").when(|call| call.target == "a"));
    for (flags, written, cause) in [
        ("--all-clusters", &["a-b.c", "prod.workers"][..], "a is left out: ListNodegroups"),
        ("--cluster gone --cluster prod", &["prod.workers"], "there is no cluster gone"),
        ("--cluster a-b --cluster prod --node-group c --node-group d", &["a-b.c"], "d: no cluster that was read has"),
        ("--all-clusters --region us-west-2", &[], "no cluster in the account 111122223333 and the region us-west-2"),
        ("--all-clusters --cluster prod", &[], "cannot be used with"),
    ] {
        let ran = run(flags);
        assert_eq!(names(&ran, 2), written, "{flags}");
        assert_contains(&ran.stderr, &[cause]);
    }
    w.aws.clear_fault(denied);

    w.apply(all.stdout.as_str());
    w.run();
    names(&all, 0).iter().for_each(|name| drop(w.wait_synced(name)));
    assert_eq!(w.aws.written(), ["TagResource"; 4]);
}
