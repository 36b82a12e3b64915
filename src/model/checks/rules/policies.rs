//! What stands beside `forProvider`: policies, upgrades and parameters.

use crate::model::checks::rule::Test::{Below, Empty, Holds, Lacks, Longer, Outlasts, Repeats, Unset};
use crate::model::checks::rule::{DURATION, Scope, like};

pub fn rules(spec: &mut Scope) {
    spec.refuse("providerConfigRef.name", Empty, "must name a ProviderConfig; for none, leave providerConfigRef out");
    let policies = &mut spec.at("managementPolicies");
    policies.forbid(
        "",
        [("", Lacks("*")), ("", Lacks("Observe"))],
        r#"must be ["*"], or Observe with any of Create, Update and Delete; to do nothing at all, set the annotation paddock.dev/paused"#,
    );
    policies.forbid(
        "",
        [("", Holds("*")), ("", Longer(1))],
        r#"allows everything through "*", whatever stands beside it: keep either "*" or the others"#,
    );
    spec.forbid(
        "forProvider.tags",
        [("replacementPolicy", like("^Create")), ("forProvider.tags", Longer(48))],
        "must have at most 48 entries under this replacementPolicy: a successor also carries paddock.dev/replaces",
    );
    spec.forbid(
        "forProvider.tags",
        [("upgrade.strategy", like("^BlueGreen$")), ("forProvider.tags", Longer(48))],
        "must have at most 48 entries under the strategy BlueGreen: a successor also carries paddock.dev/replaces",
    );
    spec.forbid(
        "upgrade.strategy",
        [("upgrade.strategy", like("^BlueGreen$")), ("drain", Unset)],
        "moves the pods by draining: add drain: {}",
    );
    drain(&mut spec.at("drain"));
    upgrade(&mut spec.at("upgrade"));
    parameters(&mut spec.at("parameters"));
}

fn drain(drain: &mut Scope) {
    let batch = "must be a number of nodes, 1 or more, or a percentage from 1% to 100%";
    drain.refuse("batch", Below(1), batch);
    drain.require("batch", r"^([1-9]\d{0,8}|([1-9]\d?|100)%)$", batch);
    drain.require("timeout", DURATION, "must be days, hours, minutes and seconds, such as 30m or 1h30m");
    drain.refuse("timeout", like("^(0+[dhms])+$"), "would leave a batch no time: write a time such as 30m");
    drain.require("soak", DURATION, "must be days, hours, minutes and seconds, such as 1h or 2d");
}

fn upgrade(upgrade: &mut Scope) {
    upgrade.require("minReleaseAge", DURATION, "must be days, hours and minutes, such as 3d or 36h");
    upgrade.require("minVersionAge", DURATION, "must be days, hours and minutes, such as 7d or 36h");
    upgrade.require(
        "rolloutPlan",
        r"^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$",
        "must be the name of a RolloutPlan; for none, leave rolloutPlan out",
    );
    let window = &mut upgrade.at("windows.*");
    window.require("start", r"^([01]\d|2[0-3]):[0-5]\d$", r#"must be a time of day from "00:00" to "23:59""#);
    window.require("duration", DURATION, "must be days, hours and minutes, such as 4h, 1h30m or 2d");
    window.refuse("duration", like("^(0+[dhms])+$"), "would never let the window open: write a time such as 4h");
    window.refuse("duration", Outlasts(168), "must be at most a week, 7d");
    window.require(
        "timeZone",
        r"^[A-Za-z][\w+/-]*$",
        "must be the name of an IANA time zone, such as Europe/Stockholm or UTC",
    );
}

fn parameters(parameters: &mut Scope) {
    parameters.refuse("", Repeats("name"), "must not declare a name twice: rename or remove one of the two");

    let parameter = &mut parameters.at("*");
    parameter.require("name", r"^\w[\w.-]*$", "must be letters, digits, _, . and -, without the $( ) around it");
    parameter.refuse("name", like(r"^(aws|cluster)\."), "is kept for built-in parameters: choose another name");
    parameter.either("value", "valueFrom");
    parameter.forbid(
        "",
        [("value", Unset), ("valueFrom", Unset), ("default", Unset), ("optional", Unset)],
        "has no value: set value or valueFrom",
    );

    let source = &mut parameter.at("valueFrom");
    source.exactly_one(
        "",
        &["configMapKeyRef", "objectFieldRef", "cloudFormationExport", "cloudFormationOutput", "ssmParameter"],
    );
    for path in [
        "configMapKeyRef.name",
        "configMapKeyRef.key",
        "objectFieldRef.apiVersion",
        "objectFieldRef.kind",
        "objectFieldRef.name",
        "objectFieldRef.fieldPath",
        "cloudFormationExport.name",
        "cloudFormationOutput.stack",
        "cloudFormationOutput.key",
        "ssmParameter.name",
    ] {
        source.refuse(path, Empty, "must not be empty");
    }

    let transform = &mut parameter.at("transforms.*");
    transform.exactly_one("", &["split", "join", "select", "map"]);
    transform.refuse("split", Empty, r#"must be the separator, such as ",""#);
    transform.refuse("select", Below(0), "must be a position in the list, counting from 0");
}
