//! Refs and selectors.

use crate::model::checks::rule::Test::{Below, Empty, Is, Longer, Set, Unset};
use crate::model::checks::rule::{Scope, like};

const REFS: [&str; 6] = [
    "clusterNameRef",
    "nodeRoleArnRef",
    "launchTemplate.idRef",
    "subnetIdRefs.*",
    "remoteAccess.sourceSecurityGroupIdRefs.*",
    "launchTemplate.data.securityGroupIdRefs.*",
];
const SELECTORS_OF_ONE: [&str; 3] = ["clusterNameSelector", "nodeRoleArnSelector", "launchTemplate.idSelector"];
const SELECTORS_OF_GROUPS: [&str; 2] =
    ["remoteAccess.sourceSecurityGroupIdSelector", "launchTemplate.data.securityGroupIdSelector"];
const SUBNET_SELECTOR: &str = "subnetIdSelector";

pub fn rules(group: &mut Scope) {
    for path in REFS {
        group.at(path).require("name", r"^[^\s$/]+$", "must be an object's name, with no namespace and no placeholder");
    }
    for path in SELECTORS_OF_ONE {
        group.at(path).forbid("minMatches", [("minMatches", Set)], "is for selectors of lists: leave it out");
    }
    for path in SELECTORS_OF_GROUPS.into_iter().chain([SUBNET_SELECTOR]) {
        group.at(path).refuse(
            "minMatches",
            Below(1),
            "must be 1 or more; to go on with none, set policy.resolution to Optional",
        );
    }
    for path in SELECTORS_OF_ONE.into_iter().chain(SELECTORS_OF_GROUPS) {
        let selector = &mut group.at(path);
        selector.forbid("matchTags", [("matchTags", Set)], "is for subnets only: use matchLabels");
        selector.forbid("availabilityZones", [("availabilityZones", Set)], "is for subnets only: leave it out");
        labels(selector);
    }
    let subnets = &mut group.at(SUBNET_SELECTOR);
    labels(subnets);
    tags(subnets);
}

fn literal_map(map: &mut Scope) {
    for part in ["#", "*"] {
        map.refuse(
            part,
            like(r"\$\("),
            "holds a placeholder, which a selector does not fill in: write the text itself",
        );
    }
}

fn labels(selector: &mut Scope) {
    literal_map(&mut selector.at("matchLabels"));
    let requirement = &mut selector.at("matchExpressions.*");
    for none in [Unset, Empty] {
        requirement.forbid("operator", [("operator", like("In$")), ("values", none)], "needs at least one of values");
    }
    requirement.forbid(
        "values",
        [("operator", like("Exist")), ("values", Longer(0))],
        "cannot be set for Exists or DoesNotExist: leave it out, or use In or NotIn",
    );
}

fn tags(selector: &mut Scope) {
    selector.refuse("availabilityZones", Empty, "would keep no subnet: name a zone, or leave the field out");
    selector.at("availabilityZones.*").late().require(
        "",
        r"^[a-z][a-z0-9-]*(\d-?[a-z]|-w?l?a?z-?\d+)$",
        "must be a zone's name or ID, such as eu-north-1a or eun1-az1",
    );
    selector.refuse("matchTags", Empty, "would match every subnet of the VPC: name a tag");
    for other in [
        ("matchLabels", Longer(0)),
        ("matchExpressions", Longer(0)),
        ("matchControllerRef", Is(true)),
        ("apiGroup", Set),
    ] {
        let message = format!("asks EC2, while {} is for objects: keep one of the two", other.0);
        selector.forbid("matchTags", [("matchTags", Set), other], &message);
    }
}
