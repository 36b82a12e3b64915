//! What groups share is asked for once.

use std::time::Duration;

use futures::future::join_all;
use paddock_dev::sim::{CLUSTER, Fault};
use tokio::time::sleep;

use super::{from_yaml, simulator, usual};
use crate::aws::{Aws, Options};
use crate::model::ami::{Accelerator, Architecture};
use crate::ports::cloud::Access;

const POLL: Duration = Duration::from_secs(60);

#[tokio::test(start_paused = true)]
async fn a_fleet_makes_one_call_a_poll_for_what_it_shares() {
    let (sim, cloud) = usual().await;
    sim.add_template("base", "{KeyName: ops}");
    let group = async |n: u32| {
        cloud.cluster(CLUSTER).await.unwrap();
        cloud.export(&format!("export-{n}")).await.unwrap();
        cloud.stack_outputs("net").await.unwrap();
        cloud.ssm_parameter("/size").await.unwrap();
        cloud.subnets("vpc-main", &from_yaml("{tier: private}")).await.unwrap();
        cloud.template_version(&from_yaml("{name: base, version: $Latest}")).await.unwrap();
        cloud.instance_types(&["t3.small".into()]).await.unwrap();
    };
    for _ in 0..3 {
        join_all((0..30).map(group)).await;
        sleep(POLL).await;
    }
    let mut counts = sim.counts();
    assert_eq!(counts.remove("DescribeInstanceTypes"), Some(1));
    assert_eq!(counts.into_values().collect::<Vec<_>>(), [3; 6]);
}

#[tokio::test(start_paused = true)]
async fn a_cluster_that_is_not_ready_is_soon_asked_for_again() {
    let (sim, cloud) = usual().await;
    sim.patch_cluster(CLUSTER, "{status: CREATING}");
    let is_active = async || cloud.cluster(CLUSTER).await.unwrap().unwrap().is_active();
    assert!(!is_active().await);
    sim.patch_cluster(CLUSTER, "{status: ACTIVE}");
    sleep(Duration::from_secs(5)).await;
    assert!(is_active().await);

    sim.patch_cluster(CLUSTER, "{status: UPDATING}");
    assert!(is_active().await);
    cloud.forget_cluster(CLUSTER);
    assert!(!is_active().await);
}

#[tokio::test(start_paused = true)]
async fn a_failure_is_shared_briefly() {
    let (sim, cloud) = usual().await;
    sim.inject(Fault::unavailable());
    for _ in 0..20 {
        cloud.cluster(CLUSTER).await.unwrap_err();
    }
    assert_eq!(sim.count("DescribeCluster"), 3);
    sim.clear_faults();
    sleep(Duration::from_secs(5)).await;
    assert!(cloud.cluster(CLUSTER).await.unwrap().is_some());
}

#[tokio::test(start_paused = true)]
async fn an_unknown_instance_type_does_not_hide_the_others() {
    let (_, cloud) = usual().await;
    let names = ["g5g.xlarge", "g4ad.xlarge", "x99.tiny", "inf2.xlarge"].map(String::from);
    let known = cloud.instance_types(&names).await.unwrap();
    assert_eq!(
        known
            .iter()
            .map(|(name, it)| (name.as_str(), it.hardware.architecture, it.hardware.accelerator))
            .collect::<Vec<_>>(),
        [
            ("g4ad.xlarge", Architecture::X86_64, Some(Accelerator::Other)),
            ("g5g.xlarge", Architecture::Arm64, Some(Accelerator::Nvidia)),
            ("inf2.xlarge", Architecture::X86_64, Some(Accelerator::Neuron)),
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn a_star_in_a_subnet_tag_is_only_a_star() {
    let (sim, cloud) = usual().await;
    sim.add_subnet("subnet-plain", "vpc-main", "{tier: private}");
    sim.add_subnet("subnet-star", "vpc-main", "{tier: 'p*'}");
    assert_eq!(cloud.subnets("vpc-main", &from_yaml("{tier: 'p*'}")).await.unwrap(), ["subnet-star"]);
}

#[tokio::test(start_paused = true)]
async fn a_secure_string_has_no_value() {
    let (sim, cloud) = usual().await;
    sim.put_parameter_as("SecureString", "/secret", "hunter2");
    assert_eq!(cloud.ssm_parameter("/secret").await.unwrap().unwrap().value, None);
}

#[tokio::test(start_paused = true)]
async fn a_deployed_stack_gives_all_but_its_masked_parameters() {
    let sim = simulator();
    let resources = "{Workers: {type: 'AWS::EKS::Nodegroup', id: prod/workers}}";
    sim.put_stack("nodes", format!("{{template: 'a: <b>', parameters: {{A: a, B: '****'}}, resources: {resources}}}"));
    let aws = Aws::simulated(Options::default(), &sim);
    let stack = aws.stack(&Access::default(), "nodes").await.unwrap().unwrap();
    assert_eq!((stack.template.as_str(), stack.place.account.as_str()), ("a: <b>", "111122223333"));
    assert_eq!((stack.parameters, stack.physical_ids), (from_yaml("{A: a}"), from_yaml("{Workers: prod/workers}")));
    assert!(aws.stack(&Access::default(), "other").await.unwrap().is_none());
}

#[tokio::test(start_paused = true)]
async fn a_cluster_name_that_eks_would_refuse_is_never_put_in_a_path() {
    let (sim, cloud) = usual().await;
    for name in ["", "..", "prod/node-groups", "prod?a=b", "prod%2F"] {
        assert_eq!((cloud.cluster(name).await.unwrap(), cloud.group_names(name).await.unwrap()), (None, None));
    }
    assert!(sim.calls().is_empty());
}
