//! The example of an admission policy holds against parameters.

use crate::examples::example;
use crate::support::*;

#[test]
fn the_example_policy_lets_no_parameter_past_its_limits() {
    let w = World::start();
    w.settled("older", "forProvider: {scalingConfig: {maxSize: 50}}");
    w.apply(example("tenant-limits"));
    w.patch(&format!("Namespace/{}", w.namespace), "metadata: {labels: {paddock.dev/tenant: data}}");
    let group = |for_provider: &str| {
        let parameters = "[{name: size, value: 500}, {name: type, value: p5.48xlarge}, {name: none, optional: true}]";
        let mut spec = format!("{{parameters: {parameters}, forProvider: {{instanceTypes: [m5.large]}}}}").value();
        let mut group = node_group("workers", &spec);
        spec = json!({"forProvider": for_provider.value()});
        merge(&mut group["spec"], &spec);
        group
    };
    w.wait("the policy to take effect", || w.kube.dry_run(&group("scalingConfig: {maxSize: 21}")).err());
    for (for_provider, complaint) in [
        ("scalingConfig: {maxSize: $(size)}", "at most 20"),
        ("scalingConfig: {maxSize: '500'}", "at most 20"),
        ("scalingConfig: {maxSize: null, minSize: 500}", "at most 20"),
        ("instanceTypes: [m5.large, $(type)]", "instanceTypes"),
        ("instanceTypes: [m5.large$(none)]", "instanceTypes"),
        ("{instanceTypes: null, launchTemplate: {name: large}}", "instanceTypes"),
        ("warmPoolConfig: {enabled: true, minSize: $(size)}", "warm pool"),
    ] {
        assert_contains(&w.kube.dry_run(&group(for_provider)).expect_err(for_provider).message, &[complaint]);
    }

    w.apply(group("scalingConfig: {maxSize: 20, desiredSize: $(size)}"));
    w.wait_reason("workers", "InvalidSpec");
    assert!(w.aws.writes().is_empty());
    w.apply(group("scalingConfig: {maxSize: 20}"));
    w.wait_synced("workers");
    w.delete("older");
    w.wait_gone("older");
}
