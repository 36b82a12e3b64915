//! Templates in, NodeGroups out.

use super::*;

const WITH_ROLE: [&str; 2] = ["--parameter", "NodeRole.Arn=arn:aws:iam::111122223333:role/nodes"];

fn template(properties: &str) -> String {
    format!(
        "Resources:\n  Workers:\n    Type: AWS::EKS::Nodegroup\n    Properties:\n      ClusterName: prod\n      {properties}\n"
    )
}

#[test]
fn parameters_and_imports_stay_late_bound_and_the_group_is_adopted() {
    let ran = convert(SHORT, &[&WITH_ROLE[..], &["-p", "MaxSize=4"]].concat());
    let expected = r#"
        managementPolicies: [Observe, Update, Delete]
        deletionPolicy: Orphan
        adoptionPolicy: IfUnowned
        desiredSizePolicy: OnChange
        parameters:
          - {name: Team, value: data}
          - {name: platformOwner, valueFrom: {ssmParameter: {name: /platform/owner}}}
          - {name: platformCluster, valueFrom: {cloudFormationExport: {name: platform-cluster}}}
          - {name: Size, value: small}
          - {name: SizeValue, value: $(Size), transforms: [{map: {small: t3.small, large: m5.large}}]}
          - {name: MaxSize, value: "4"}
          - {name: platformSubnetsList, valueFrom: {cloudFormationExport: {name: platform-subnets}}, transforms: [{split: ","}]}
        forProvider:
          nodeGroupName: $(Team)-workers
          clusterName: $(platformCluster)
          nodeRoleArn: arn:aws:iam::111122223333:role/nodes
          subnetIds: [$(platformSubnetsList)]
          scalingConfig: {minSize: 1, maxSize: $(MaxSize), desiredSize: 2}
          instanceTypes: [$(SizeValue)]
          labels: {spare: "true", team: $(Team)}
          taints: [{key: dedicated, value: $(Team), effect: NO_SCHEDULE}]
          tags: {owner: $(platformOwner), where: $(aws.region)/$(Team)}"#;
    assert_eq!(only(&ran, 0)["spec"], expected.value());
    assert_contains(&ran.stderr, &["in.yaml:2:1: the defaults of Size, SshKey, Team are assumed"]);
}

#[test]
fn a_size_or_an_eviction_that_rests_on_a_default_stays_unmanaged() {
    let ran = convert(edited(SHORT, "NO_SCHEDULE", "NO_EXECUTE"), &WITH_ROLE);
    let spec = &only(&ran, 0)["spec"];
    assert_eq!(spec["forProvider"]["scalingConfig"], json!({"minSize": 1, "desiredSize": 2}));
    assert!(spec["forProvider"]["taints"].is_null() && !spec["parameters"].to_string().contains("MaxSize"));
    assert_contains(&ran.stderr, &["ScalingConfig.MaxSize is left unmanaged", "pass --parameter MaxSize=VALUE"]);
}

#[test]
fn a_change_of_a_template_rolls_the_group_that_follows_it_however_that_names_it() {
    for named in [
        "{Id: !Ref Launch, Version: !GetAtt Launch.LatestVersionNumber}",
        "{Name: nodes, Version: !GetAtt Launch.LatestVersionNumber}",
        "{Name: nodes, Version: $Latest}",
    ] {
        let launch = "{LaunchTemplateName: nodes, LaunchTemplateData: {ImageId: ami-0a}}";
        let source = template(&format!("LaunchTemplate: {named}"))
            + "  Launch: {Type: AWS::EC2::LaunchTemplate, Properties: "
            + launch
            + "}";
        let ran = compare(&source, &edited(&source, "ami-0a", "ami-0b"), &[]);
        assert_contains(ran.exits(1), &["ami-0a -> ami-0b  (rolls nodes)"]);
    }
}

#[test]
fn what_troposphere_writes_converts_to_the_same_text() {
    for made in TROPOSPHERE {
        assert_eq!(convert(made, &WITH_ROLE).exits(0), convert(SHORT, &WITH_ROLE).exits(0));
    }
}

#[test]
fn a_given_parameter_settles_its_condition_and_a_misspelt_one_is_named() {
    let ran = convert(SHORT, &[&WITH_ROLE[..], &["-p", "SshKey=ops", "-p", "Sise=large"]].concat());
    let spec = &only(&ran, 0)["spec"];
    assert_eq!(spec["forProvider"]["remoteAccess"], json!({"ec2SshKey": "$(SshKey)"}));
    assert!(spec["parameters"].items().contains(&json!({"name": "SshKey", "value": "ops"})));
    assert_contains(&ran.stderr, &["nothing in the input uses --parameter Sise"]);
}

#[test]
fn a_generated_name_is_asked_for_and_no_second_group_can_be_made() {
    let source = template("DiskSize: 50");
    let ran = convert(&source, &[]);
    let spec = &only(&ran, 1)["spec"];
    assert_eq!(spec["managementPolicies"], json!(["Observe"]));
    assert_eq!(spec["forProvider"]["nodeGroupName"], "$(Workers)");
    assert_contains(&ran.stderr, &["in.yaml:2:3", "name that CloudFormation generated", "--parameter Workers=VALUE"]);

    let named = only(&convert(&source, &["-p", "Workers=prod/Workers-Ab12"]), 0);
    assert_eq!(named["spec"]["forProvider"]["nodeGroupName"], "Workers-Ab12");
    assert_eq!(named["metadata"]["name"], "workers-ab12");
}

#[test]
fn what_cannot_be_evaluated_or_placed_is_named_with_its_line() {
    let ran = convert(
        template(
            "NodegroupName: w
      Subnets: [!Select [0, !GetAZs '']]
      ForceUpdateEnabled: !GetAtt Flags.Force
      Tags: {key: '{{resolve:secretsmanager:token}}'}
      Colour: red",
        ),
        &[],
    );
    ran.exits(1);
    assert_contains(
        &ran.stderr,
        &[
            "in.yaml:7:7: Workers: Properties.Subnets[0]: ${Select(\"0\", ${GetAZs()})} cannot be evaluated",
            "in.yaml:8:7: Workers: Properties.ForceUpdateEnabled is not carried over: it cannot be late-bound",
            "${Secret(secretsmanager:token)}",
            "in.yaml:10:7: Workers: Properties.Colour is not carried over",
        ],
    );
}

#[test]
fn text_that_looks_like_a_placeholder_or_a_terminal_command_stays_text() {
    let ran =
        convert(template("NodegroupName: w\n      Version: 1.30\n      Tags: {a: $(date)}\n      \"\\e[2J\": 1"), &[]);
    let fields = &only(&ran, 1)["spec"]["forProvider"];
    assert_eq!((fields["tags"]["a"].text(), fields["version"].text()), ("$$(date)", "1.30"));
    assert!(!ran.stderr.contains('\u{1b}') && !ran.stdout.contains('\u{1b}'));
}

#[test]
fn a_loop_gives_a_group_for_each_item_whose_condition_holds() {
    let source = "
Conditions:
  Fn::ForEach::Wanted: [Team, [web, data, old], {'Has${Team}': !Not [!Equals [!Ref Team, old]]}]
Resources:
  Fn::ForEach::Groups:
    - Team
    - [web, data, old]
    - Group${Team}:
        Type: AWS::EKS::Nodegroup
        Condition: !Sub Has${Team}
        Properties: {ClusterName: prod, NodegroupName: !Sub '${Team}-workers'}";
    let ran = convert(source, &[]);
    let names: Vec<_> = ran.exits(0).documents().iter().map(|group| group["metadata"]["name"].clone()).collect();
    assert_eq!(names, ["web-workers", "data-workers"]);
    assert_contains(&ran.stderr, &["Groupold: passed over, since its condition Hasold is false"]);
}

#[test]
fn a_self_managed_group_becomes_a_new_one_with_a_list_of_what_is_left_to_do() {
    let source = "
Resources:
  Role: {Type: AWS::IAM::Role, Properties: {RoleName: nodes}}
  Profile: {Type: AWS::IAM::InstanceProfile, Properties: {Roles: [!Ref Role]}}
  Launch:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        InstanceType: m5.large
        IamInstanceProfile: {Arn: !GetAtt Profile.Arn}
        MetadataOptions: {HttpTokens: required}
        UserData: !Base64 /etc/eks/bootstrap.sh prod
  Nodes:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties:
      LaunchTemplate: {LaunchTemplateId: !Ref Launch, Version: !GetAtt Launch.LatestVersionNumber}
      VPCZoneIdentifier: [subnet-a]
      MinSize: '1'
      MaxSize: '5'
      Tags: [{Key: kubernetes.io/cluster/prod, Value: owned, PropagateAtLaunch: 'true'}]
    UpdatePolicy: {AutoScalingRollingUpdate: {MaxBatchSize: 2}}
  Bastion: {Type: AWS::AutoScaling::AutoScalingGroup, Properties: {MinSize: 1}}";
    let ran = convert(source, &[]);
    let expected = "
        clusterName: prod
        nodeRoleArn: arn:$(aws.partition):iam::$(aws.accountId):role/nodes
        subnetIds: [subnet-a]
        scalingConfig: {minSize: 1, maxSize: 5}
        instanceTypes: [m5.large]
        autoScalingGroupTags: [{key: kubernetes.io/cluster/prod, value: owned, propagateAtLaunch: true}]
        updateConfig: {maxUnavailable: 2}
        launchTemplate: {data: {metadataOptions: {httpTokens: required}}}";
    assert_eq!(only(&ran, 1)["spec"]["forProvider"], expected.value());
    assert_contains(
        &ran.stderr,
        &["in.yaml:12:9: Nodes: Launch.UserData", "drain the old nodes", "Bastion: passed over"],
    );
}

#[test]
fn a_file_saved_another_way_converts_the_same() {
    let clean = convert(SHORT, &WITH_ROLE);
    let windows = format!("\u{feff}{}", SHORT.replace('\n', "\r\n"));
    for saved in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        SHORT.trim_end().into(),
        format!("---\n---\n# nothing\n---\n{SHORT}---\n").into_bytes(),
    ] {
        assert_eq!(convert(saved, &WITH_ROLE).exits(0), clean.exits(0));
    }
}

#[test]
fn a_bad_file_does_not_stop_the_others_and_an_input_without_groups_is_an_error() {
    let good = template("NodegroupName: w");
    let ran = offline(&[("a.yaml", b"a: ["), ("b.yaml", good.as_bytes())], &["convert", "."]);
    assert_eq!(only(&ran, 2)["metadata"]["name"], "w");
    assert_contains(&ran.stderr, &["a.yaml:1:", "not valid YAML"]);

    let ran = convert("kind: ConfigMap", &[]);
    assert_eq!(ran.exits(2), "");
    assert_contains(&ran.stderr, &["found no node group"]);
}

#[test]
fn a_key_written_twice_is_not_settled_in_silence() {
    let ran = convert(template("NodegroupName: a\n      NodegroupName: b"), &[]);
    assert_eq!(only(&ran, 1)["spec"]["managementPolicies"], json!(["Observe"]));
    assert_contains(&ran.stderr, &["in.yaml:7:7: the key `NodegroupName` is already on line 6"]);
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let scratch = Scratch::new().unwrap();
    let path = scratch.path().join("in.yaml");
    std::fs::write(&path, template("NodegroupName: w")).unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = clean_command(PADDOCK, scratch.path());
    let status = command.arg("convert").arg(path).stdout(writer.try_clone().unwrap()).stderr(writer).status();
    assert_eq!(status.unwrap().code(), Some(0));
}
