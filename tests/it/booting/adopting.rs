//! Taking over the launch template that a group runs.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::fields;
use crate::examples::example;
use crate::importing::import;
use crate::planning::planned;
use crate::support::*;
use crate::template_life::{running, with_data};

const TEMPLATE: &str = "web-20260301";

/// As Terraform's `cloudinit_config` renders it, with CRLF in the headers.
const USER_DATA: &str = "Content-Type: multipart/mixed; boundary=\"MIMEBOUNDARY\"\nMIME-Version: 1.0\r\n\r\n\
    --MIMEBOUNDARY\r\nContent-Transfer-Encoding: 7bit\r\nContent-Type: application/node.eks.aws\r\nMime-Version: 1.0\r\n\r\n\
    ---\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    config: {maxPods: 110}\n\r\n\
    --MIMEBOUNDARY\r\nContent-Transfer-Encoding: 7bit\r\nContent-Type: text/x-shellscript\r\nMime-Version: 1.0\r\n\r\n\
    #!/bin/bash\necho $(hostname) \n\r\n--MIMEBOUNDARY--\r\n";

/// What terraform-aws-modules/eks sends by default.
fn module_defaults() -> Value {
    let tagged = |resource: &str| json!({"ResourceType": resource, "Tag": [{"Key": "Name", "Value": "web"}]});
    json!({
        "MetadataOptions": {"HttpEndpoint": "enabled", "HttpPutResponseHopLimit": "1", "HttpTokens": "required"},
        "SecurityGroupId": ["sg-0123456789abcdef0"],
        "TagSpecification": (["instance", "network-interface", "volume"].map(tagged)),
    })
}

fn module_template() -> Value {
    let mut data = module_defaults();
    data["UserData"] = BASE64_STANDARD.encode(USER_DATA).into();
    let more = "
Monitoring: {Enabled: 'true'}
EbsOptimized: 'true'
PrivateDnsNameOptions: {HostnameType: resource-name}
BlockDeviceMapping:
  - {DeviceName: /dev/xvda, Ebs: {VolumeSize: '75', VolumeType: gp3, Iops: '3000', Encrypted: 'true', DeleteOnTermination: 'true'}}";
    merge(&mut data, &more.value());
    data
}

/// The group `web` on version 2, which the module has made the default.
fn add_module_group(w: &World, data: Value) -> String {
    let id = w.aws.add_template(TEMPLATE, "KeyName: first");
    w.aws.add_template_version(TEMPLATE, data);
    w.aws.edit_template(TEMPLATE, |it| (it.default_version, it.tags) = (2, json!({"Environment": "prod"})));
    let sizes = json!({"minSize": 1, "maxSize": 6, "desiredSize": 4});
    w.aws.add_group("web", json!({"launchTemplate": {"id": id, "version": "2"}, "scalingConfig": sizes}));
    id
}

fn imported(w: &World) -> Value {
    let ran = import(w, &["--own-launch-templates"]);
    assert!(!ran.stderr.contains("note:"), "{}", ran.stderr);
    ran.exits(0).value()
}

fn adopted(w: &World) {
    add_module_group(w, module_template());
    w.apply(imported(w));
    w.wait_synced("web");
}

#[test]
fn a_terraform_template_is_adopted_with_tags_edited_with_one_roll_and_left_behind() {
    let w = World::start();
    add_module_group(&w, module_template());
    let manifest = imported(&w);
    let plan = planned(&w, &manifest, 1);
    assert_eq!(fields(&plan["changes"]), ["tags[paddock.dev/owner]", "launchTemplate.tags[paddock.dev/owner]"]);
    assert_eq!(plan["warnings"], json!([]));

    w.apply(&manifest);
    w.wait_synced("web");
    w.wipe_status("web");
    w.wait_synced("web");
    w.assert_quiet();
    assert_eq!(w.aws.written(), ["TagResource", "CreateTags"]);
    assert_eq!(w.aws.template(TEMPLATE).tags, json!({"Environment": "prod", "paddock.dev/owner": w.owner_tag("web")}));

    w.edit("web", with_data("metadataOptions: {httpPutResponseHopLimit: 2}"));
    w.wait_synced("web");
    let mut expected = module_template();
    expected["MetadataOptions"]["HttpPutResponseHopLimit"] = "2".into();
    assert_eq!(running(&w, "web").data, expected);
    assert_eq!((w.aws.count("CreateLaunchTemplateVersion"), w.aws.rolls("web"), w.aws.nodes("web")), (1, 1, 4));

    // Only the version that Paddock made is ever deleted.
    w.edit("web", with_data("keyName: ops"));
    w.wait_calls("DeleteLaunchTemplateVersions", 1);
    w.edit("web", "deletionPolicy: Delete");
    w.wait_synced("web");
    w.delete("web");
    w.wait_gone("web");
    let template = w.aws.template(TEMPLATE);
    assert_eq!((Vec::from_iter(template.versions.into_keys()), template.default_version), (vec![1, 2, 4], 2));
    assert!(w.aws.groups().is_empty());
}

#[test]
fn the_example_adopts_what_the_module_makes_by_default() {
    let w = World::start();
    add_module_group(&w, module_defaults());
    w.apply(example("adopted-template"));
    w.wait_synced("adopted-template");
    assert_eq!(w.aws.written(), ["TagResource", "CreateTags"]);
}

#[test]
fn a_reverted_edit_goes_back_to_the_version_that_was_adopted() {
    let w = World::start();
    adopted(&w);
    for data in ["keyName: ops", "keyName: null"] {
        w.edit("web", with_data(data));
        w.wait_synced("web");
    }
    assert_eq!((running(&w, "web").data, w.aws.rolls("web")), (module_template(), 2));
}

#[test]
fn a_successor_gets_the_adopted_template_whole() {
    let w = World::start();
    adopted(&w);
    w.edit("web", "{replacementPolicy: CreateBeforeDelete, forProvider: {instanceTypes: [m6i.large]}}");
    let successor = w.wait_synced("web")["status"]["identity"]["nodeGroupName"].text().to_owned();
    assert_eq!((w.aws.groups().len(), running(&w, &successor).data), (1, module_template()));
    assert_eq!((w.aws.templates().len(), w.aws.count("CreateLaunchTemplateVersion")), (1, 0));
}

#[test]
fn the_clusters_security_group_is_not_added_without_a_word() {
    let w = World::idle();
    add_module_group(&w, module_template());
    let mut manifest = imported(&w);
    merge(&mut manifest["spec"], &with_data("includeClusterSecurityGroup: null"));
    let plan = planned(&w, &manifest, 1);
    assert!(fields(&plan["changes"]).contains(&"launchTemplate.data.securityGroupIds"), "{plan}");
    assert_contains(plan["warnings"][0].text(), &["sg-cluster-prod", "includeClusterSecurityGroup: false"]);
}

#[test]
fn a_template_that_data_cannot_say_or_that_is_shared_is_only_referred_to() {
    let unsayable: fn(&World) = |w| {
        w.aws.edit_template(TEMPLATE, |it| {
            it.versions.get_mut(&2).unwrap().data["SecurityGroup"] = json!(["by-name"]);
        });
    };
    let shared: fn(&World) = |w| drop(w.aws.add_group("other", json!({"launchTemplate": {"name": TEMPLATE}})));
    for (spoil, words) in [(unsayable, "cannot say its securityGroups"), (shared, "other uses it too")] {
        let w = World::start();
        let id = add_module_group(&w, module_template());
        let manifest = imported(&w);
        spoil(&w);

        let ran = import(&w, &["--own-launch-templates", "--node-group", "web"]);
        assert_eq!(ran.exits(0).value()["spec"]["forProvider"]["launchTemplate"], json!({"id": id, "version": "2"}));
        assert_contains(&ran.stderr, &["only referred to", words]);

        w.apply(&manifest);
        w.wait_says("web", "NotOwned", words);
        w.assert_quiet();
        assert!(w.aws.calls_where(|call| call.is_write() && call.action().starts_with("ec2:")).is_empty());
        assert_eq!(w.aws.rolls("web"), 0);
    }
}

#[test]
fn adopting_needs_the_policy_and_the_permission() {
    let w = World::start();
    add_module_group(&w, module_template());
    let mut manifest = imported(&w);
    let owning = manifest.clone();
    manifest["spec"]["forProvider"]["launchTemplate"] = json!({"name": TEMPLATE});
    w.apply(&manifest);
    w.wait_synced("web");

    w.apply(&owning);
    w.edit("web", "adoptionPolicy: Never");
    w.aws.edit_template(TEMPLATE, |it| it.tags = json!({"paddock.dev/owner": "elsewhere/a/b"}));
    w.wipe_status("web");
    w.wait_says("web", "NotOwned", "is owned by elsewhere/a/b");
    w.aws.edit_template(TEMPLATE, |it| it.tags = json!({}));
    w.wait_says("web", "NotOwned", "set adoptionPolicy: IfUnowned");

    w.aws.inject(Fault::deny().on("CreateTags"));
    w.edit("web", json!({"adoptionPolicy": "IfUnowned", "forProvider": with_data("keyName: ops")["forProvider"]}));
    w.wait_reason("web", "AccessDenied");
    assert_eq!((w.aws.count("CreateLaunchTemplateVersion"), w.aws.rolls("web")), (0, 0));

    w.aws.clear_faults();
    w.annotate("web", "paddock.dev/reconcile-requested-at", "now");
    w.wait_synced("web");
    assert_eq!(running(&w, "web").data["KeyName"], "ops");
}

#[test]
fn a_moved_object_adopts_the_template_that_it_made_under_its_old_name() {
    let w = World::start();
    let mut spec = with_data("{userData: echo Göteborg, diskSize: 50, securityGroupIds: [sg-1]}");
    spec["deletionPolicy"] = "Orphan".into();
    w.settled("old", &spec);
    w.delete("old");
    w.wait_gone("old");

    let named = json!({"nodeGroupName": "old", "launchTemplate": {"id": w.aws.templates()[0].id}});
    merge(&mut spec, &json!({"adoptionPolicy": "Always", "forProvider": named}));
    w.create("new", spec);
    w.wait_synced("new");
    assert_eq!(w.aws.written(), ["TagResource", "CreateTags"]);
}

#[test]
fn a_template_that_the_group_does_not_run_is_not_adopted() {
    let w = World::start();
    w.aws.add_template("theirs", "KeyName: ops");
    w.create("new", "{adoptionPolicy: Always, forProvider: {launchTemplate: {name: theirs, data: {keyName: ops}}}}");
    w.wait_says("new", "InvalidSpec", "only the template that the group runs");
    assert!(w.aws.writes().is_empty());
}

#[test]
fn a_template_is_adopted_by_a_manifest_that_also_changes_the_image() {
    let w = World::start();
    add_module_group(&w, module_template());
    let mut manifest = imported(&w);
    let edit = "{replacementPolicy: CreateBeforeDelete, forProvider: {amiType: AL2023_ARM_64_STANDARD, instanceTypes: [m7g.large]}}";
    merge(&mut manifest["spec"], &edit.value());
    w.apply(&manifest);
    let successor = w.wait_synced("web")["status"]["identity"]["nodeGroupName"].text().to_owned();
    assert_eq!(w.aws.group(&successor)["instanceTypes"].texts(), ["m7g.large"]);
    assert_eq!(running(&w, &successor).data, module_template());
}

#[test]
fn data_that_lacks_the_adopted_disk_or_key_makes_no_version_until_it_says_so() {
    let w = World::start();
    let mut data = module_template();
    data["KeyName"] = "ops".into();
    add_module_group(&w, data);
    let mut manifest = imported(&w);
    merge(&mut manifest["spec"], &with_data("{blockDeviceMappings: null, keyName: null}"));
    w.apply(&manifest);
    w.wait_says("web", "InvalidSpec", "a new version would lose settings of prod:web: give");
    w.edit("web", "{replacementPolicy: CreateBeforeDelete, forProvider: {capacityType: SPOT}}");
    w.wait_says("web", "InvalidSpec", "a new group would lose settings of prod:web: give");
    assert_eq!(w.aws.written(), ["TagResource", "CreateTags"]);

    let mut edit = with_data("{diskSize: 75, keyName: ''}");
    edit["forProvider"]["capacityType"] = "ON_DEMAND".into();
    w.edit("web", edit);
    w.wait_synced("web");
    assert_eq!((w.aws.rolls("web"), &running(&w, "web").data["KeyName"]), (1, &Value::Null));
}

#[test]
fn a_version_that_another_group_has_come_to_run_is_not_deleted() {
    let w = World::start();
    adopted(&w);
    w.edit("web", with_data("keyName: a"));
    w.wait_synced("web");
    w.aws.add_group("other", json!({"launchTemplate": {"name": TEMPLATE, "version": "3"}}));
    for key in ["b", "c"] {
        w.edit("web", with_data(json!({"keyName": key})));
        w.wait_synced("web");
    }
    w.wait_calls("DeleteLaunchTemplateVersions", 1);
    w.assert_quiet();
    assert_eq!(Vec::from_iter(w.aws.template(TEMPLATE).versions.into_keys()), [1, 2, 3, 5]);
}

#[test]
fn an_adopted_template_keeps_its_own_tags_and_a_revert_takes_paddocks_off() {
    let w = World::start();
    add_module_group(&w, module_template());
    w.aws.edit_template(TEMPLATE, |it| it.tags = json!({"Name": "the template"}));
    w.apply(imported(&w));
    w.wait_synced("web");
    let before = w.aws.template(TEMPLATE).tags;

    w.edit("web", with_data("tags: {cost: '1'}"));
    w.wait_until("the tag", || w.aws.template(TEMPLATE).tags["cost"] == "1");
    w.wait_synced("web");
    w.edit("web", with_data("tags: {cost: null}"));
    w.wait_calls("DeleteLaunchTemplateVersions", 1);
    assert_eq!(w.aws.template(TEMPLATE).tags, before);
}
