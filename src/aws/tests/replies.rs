//! What is sent comes back, and what comes back wrong is never taken for "absent".

use paddock_dev::json::{Lenient, merge};
use paddock_dev::sim::{CLUSTER, Fault, ROLE};
use serde_json::json;

use super::{from_yaml, id, token, usual};
use crate::model::{AsgTag, AsgTags, Config, ConfigPatch, State};
use crate::ports::cloud::ErrorKind;

#[tokio::test(start_paused = true)]
async fn every_setting_of_a_create_is_read_back() {
    let (_, cloud) = usual().await;
    let config: Config = from_yaml(&format!(
        "
        nodeRoleArn: {ROLE}
        subnetIds: [subnet-a, subnet-b]
        instanceTypes: [m5.xlarge, m5.large]
        capacityType: SPOT
        amiType: AL2023_x86_64_NVIDIA
        diskSize: 70
        remoteAccess: {{ec2SshKey: ops, sourceSecurityGroupIds: [sg-1, sg-2]}}
        version: '1.32'
        releaseVersion: 1.32.3-20250101
        scalingConfig: {{minSize: 0, maxSize: 9, desiredSize: 4}}
        labels: {{team: data}}
        taints: [{{key: a, effect: NO_SCHEDULE}}, {{key: a, value: b, effect: NO_EXECUTE}}]
        tags: {{cost: '42', empty: ''}}
        updateConfig: {{maxUnavailablePercentage: 20, updateStrategy: MINIMAL}}
        nodeRepairConfig:
          enabled: true
          maxUnhealthyNodeThresholdCount: 2
          maxParallelNodesRepairedPercentage: 30
          nodeRepairConfigOverrides:
            - {{nodeMonitoringCondition: A, nodeUnhealthyReason: B, minRepairWaitTimeMins: 5, repairAction: Reboot}}
        warmPoolConfig: {{enabled: true, minSize: 1, maxGroupPreparedCapacity: 7, poolState: RUNNING, reuseOnScaleIn: true}}
        "
    ));
    assert_eq!(cloud.create_group(&id("full"), &config, &token('a')).await.unwrap().config, config);
    assert_eq!(cloud.group(&id("full")).await.unwrap().unwrap().config, config);
}

#[tokio::test(start_paused = true)]
async fn values_that_the_sdk_does_not_know_stay_text() {
    let (sim, cloud) = usual().await;
    sim.patch_group(
        "workers",
        "{status: RESTING, amiType: AL2031_RISCV, taints: [{key: a, effect: SOON}], novelty: 1}",
    );
    let group = cloud.group(&id("workers")).await.unwrap().unwrap();
    assert_eq!((group.state(), group.status.as_str()), (State::Unknown, "RESTING"));
    assert_eq!(group.config.ami_type.as_deref(), Some("AL2031_RISCV"));
    assert_eq!(group.config.taints.unwrap().first().unwrap().effect, "SOON");
}

#[tokio::test(start_paused = true)]
async fn a_reply_may_lack_any_member_but_the_arn_and_the_status() {
    let (sim, cloud) = usual().await;
    for member in sim.group("workers").keys() {
        let patch = json!({"nodegroup": {member: null}});
        sim.inject(Fault::rewrite(move |reply| merge(reply, &patch)).times(1));
        let outcome = cloud.group(&id("workers")).await.map(|group| group.is_some()).map_err(|error| error.kind);
        let expected = if matches!(member, "nodegroupArn" | "status") { Err(ErrorKind::Retry) } else { Ok(true) };
        assert_eq!(outcome, expected, "without {member}");
    }
}

#[tokio::test(start_paused = true)]
async fn no_failure_passes_for_absence() {
    let faults = || {
        [
            (Fault::throttle(), ErrorKind::Retry),
            (Fault::unavailable(), ErrorKind::Retry),
            (Fault::hang(), ErrorKind::Retry),
            (Fault::hang_up(), ErrorKind::Retry),
            (Fault::error(404, "", ""), ErrorKind::Retry),
            (Fault::rewrite(|reply| *reply = json!({})), ErrorKind::Retry),
            (Fault::deny(), ErrorKind::Denied),
        ]
    };
    for (case, (fault, kind)) in faults().into_iter().enumerate() {
        let (sim, cloud) = usual().await;
        sim.put_parameter("/size", "t3.small");
        sim.put_stack("net", "");
        sim.add_template("base", "{KeyName: ops}");
        sim.inject(fault);
        let failures = [
            cloud.cluster(CLUSTER).await.err(),
            cloud.group(&id("workers")).await.err(),
            cloud.group_names(CLUSTER).await.err(),
            cloud.updates(&id("workers")).await.err(),
            cloud.subnets("vpc-main", &from_yaml("{a: b}")).await.err(),
            cloud.instance_types(&["t3.small".into()]).await.err(),
            cloud.template(&from_yaml("{name: base}")).await.err(),
            cloud.template_version(&from_yaml("{name: base}")).await.err(),
            cloud.ssm_parameter("/size").await.err(),
            cloud.export("subnet").await.err(),
            cloud.stack_outputs("net").await.err(),
        ];
        assert_eq!(failures.map(|error| error.map(|error| error.kind)), [Some(kind); 11], "case {case}");
    }
}

#[tokio::test(start_paused = true)]
async fn what_aws_says_is_missing_is_none() {
    let (_, cloud) = usual().await;
    assert_eq!(cloud.cluster("other").await, Ok(None));
    assert_eq!(cloud.group_names("other").await, Ok(None));
    assert_eq!(cloud.group(&id("other")).await, Ok(None));
    assert_eq!(cloud.update(&id("workers"), "other").await, Ok(None));
    assert_eq!(cloud.template(&from_yaml("{name: other}")).await, Ok(None));
    assert_eq!(cloud.template_version(&from_yaml("{id: lt-0123}")).await, Ok(None));
    assert_eq!(cloud.ssm_parameter("other").await, Ok(None));
    assert_eq!(cloud.export("other").await, Ok(None));
    assert_eq!(cloud.stack_outputs("other").await, Ok(None));
}

#[tokio::test(start_paused = true)]
async fn a_denial_reads_the_same_each_time() {
    let (sim, cloud) = usual().await;
    sim.inject(Fault::deny());
    let first = cloud.template(&from_yaml("{name: base}")).await.unwrap_err();
    assert!(first.message.contains("ec2:DescribeLaunchTemplates"), "{first}");
    assert_eq!(cloud.template(&from_yaml("{name: base}")).await, Err(first));
}

#[tokio::test(start_paused = true)]
async fn every_list_is_read_to_its_last_page() {
    let (sim, cloud) = usual().await;
    sim.configure(|settings| settings.page_size = 2);
    sim.add_template("base", "{KeyName: ops}");
    for n in 0..4 {
        sim.add_group(&format!("more-{n}"), "");
        sim.add_template_version("base", "{KeyName: ops}");
        sim.put_export(&format!("export-{n}"), "value");
        sim.start_config_update("workers", format!("{{scalingConfig: {{maxSize: {}}}}}", n + 5)).unwrap();
        sim.advance(std::time::Duration::from_secs(1));
    }
    assert_eq!(cloud.group_names(CLUSTER).await.unwrap().unwrap().len(), 5);
    assert_eq!(cloud.updates(&id("workers")).await.unwrap().len(), 4);
    assert_eq!(cloud.template(&from_yaml("{name: base}")).await.unwrap().unwrap().versions.len(), 5);
    assert_eq!(cloud.subnets("vpc-main", &Default::default()).await.unwrap().len(), 3);
    assert_eq!(cloud.export("export-3").await.unwrap().as_deref(), Some("value"));

    let asg = cloud.group(&id("workers")).await.unwrap().unwrap().auto_scaling_groups.remove(0);
    let tag = |n: u8| (format!("key {n}"), AsgTag { value: n.to_string(), propagate_at_launch: n > 9 });
    let (theirs, ours): (_, AsgTags) = (cloud.asg_tags(&asg).await.unwrap(), (0..30).map(tag).collect());
    cloud.tag_asg(&asg, &ours).await.unwrap();
    assert_eq!(cloud.asg_tags(&asg).await.unwrap(), theirs.clone().into_iter().chain(ours.clone()).collect());
    cloud.untag_asg(&asg, &ours.into_keys().collect()).await.unwrap();
    assert_eq!(cloud.asg_tags(&asg).await.unwrap(), theirs);
}

#[tokio::test(start_paused = true)]
async fn a_token_that_loops_is_an_error() {
    let (sim, cloud) = usual().await;
    sim.inject(Fault::rewrite(|reply| reply["nextToken"] = "from/0=".into()));
    assert_eq!(cloud.group_names(CLUSTER).await.unwrap_err().kind, ErrorKind::Retry);
    assert_eq!(sim.count("ListNodegroups"), 2);
}

#[tokio::test(start_paused = true)]
async fn a_write_whose_reply_is_lost_takes_effect_once() {
    let (sim, cloud) = usual().await;
    sim.inject(Fault::lose_reply().times(1));
    let patch = ConfigPatch { set_labels: from_yaml("{a: b}"), ..ConfigPatch::default() };
    let update = cloud.configure_group(&id("workers"), &patch, &token('a')).await.unwrap();
    assert_eq!(sim.updates("workers").iter().map(|update| update["id"].text()).collect::<Vec<_>>(), [update.id]);
}

#[tokio::test(start_paused = true)]
async fn a_refusal_after_a_lost_reply_leaves_the_write_unanswered() {
    let (sim, cloud) = usual().await;
    sim.inject(Fault::lose_reply().times(1));
    sim.inject(Fault::deny());
    assert_eq!(cloud.delete_group(&id("workers")).await.unwrap_err().kind, ErrorKind::Retry);
    assert_eq!(sim.count("DeleteNodegroup"), 2);
}
