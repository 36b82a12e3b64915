use serde_json::{Value, json};

use super::{Ec2, ZONES, filter, page, tag_set};
use crate::{
    json::{Doc, Lenient},
    sim::{
        Sim,
        error::{Error, Result},
        region::Region,
    },
};

const FILTERS: [(&str, &str); 4] =
    [("vpc-id", "vpcId"), ("subnet-id", "subnetId"), ("availability-zone", "availabilityZone"), ("state", "state")];

impl Ec2 {
    pub fn subnet(&self, id: &str) -> Result<&Value> {
        self.subnets
            .get(id)
            .ok_or_else(|| Error::bad("InvalidSubnetID.NotFound", format!("The subnet ID '{id}' does not exist")))
    }

    pub fn subnets_of(&self, vpc: &str) -> Value {
        let inside = self.subnets.values().filter(|subnet| subnet["vpcId"] == vpc);
        inside.map(|subnet| subnet["subnetId"].clone()).collect()
    }
}

pub(super) fn describe(region: &mut Region, request: &Value) -> Result {
    let ids = request["SubnetId"].texts();
    let subnets = if ids.is_empty() {
        region.ec2.subnets.values().rev().cloned().collect()
    } else {
        ids.iter().rev().map(|id| region.ec2.subnet(id).cloned()).collect::<Result<_>>()?
    };
    page(region, request, "subnetSet", filter(subnets, request, &FILTERS)?, 5..=1000)
}

/// `eun1` for `eu-north-1`.
fn short_name(region: &str) -> String {
    let mut words = region.split('-');
    words.next().unwrap_or_default().chars().chain(words.filter_map(|word| word.chars().next())).collect()
}

impl Sim {
    /// Adds or replaces a subnet; `tags` is a map.
    pub fn add_subnet(&self, id: &str, vpc: &str, tags: impl Doc) {
        let tags = tag_set(&tags.value());
        self.here(|region| {
            let count = region.ec2.subnets.len();
            let subnet = json!({
                "subnetId": id,
                "vpcId": vpc,
                "state": "available",
                "ownerId": region.account,
                "availabilityZone": format!("{}{}", region.name, ZONES[count % 3]),
                // An account's names are shuffled against the IDs.
                "availabilityZoneId": format!("{}-az{}", short_name(&region.name), (count + 1) % 3 + 1),
                "cidrBlock": format!("10.0.{}.0/24", count % 256),
                "tagSet": tags,
            });
            region.ec2.subnets.insert(id.into(), subnet)
        });
    }
}
