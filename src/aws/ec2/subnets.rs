//! Subnets, by their tags or their IDs.

use std::collections::BTreeSet;

use roxmltree::Node;
use serde_json::json;

use super::VALUES_PER_CALL;
use super::query::{Query, filter};
use super::transport::list;
use super::xml::Element;
use crate::aws::session::Session;
use crate::model::{Subnet, Tags};
use crate::ports::cloud::Result;

pub async fn tagged(session: &Session, vpc_id: &str, tags: &Tags) -> Result<Vec<String>> {
    let by_tag = tags.iter().map(|(key, value)| filter(&format!("tag:{key}"), [value]));
    let filters: Vec<_> = [filter("vpc-id", [vpc_id])].into_iter().chain(by_tag).collect();
    let query = Query::new("DescribeSubnets", json!({"Filters": filters, "MaxResults": 1000}));
    let mut ids = list(session, &query, "subnetSet", |subnet| subnet.string("subnetId")).await?;
    ids.sort();
    ids.dedup();
    Ok(ids)
}

/// Goes by a filter, since one unknown ID in `SubnetIds` fails the whole call.
pub async fn described(session: &Session, ids: &BTreeSet<String>) -> Result<Vec<Subnet>> {
    let mut subnets = Vec::new();
    for batch in Vec::from_iter(ids).chunks(VALUES_PER_CALL) {
        let query = Query::new("DescribeSubnets", json!({"Filters": [filter("subnet-id", batch)], "MaxResults": 1000}));
        subnets.extend(list(session, &query, "subnetSet", read).await?);
    }
    Ok(subnets)
}

fn read(subnet: Node) -> Option<Subnet> {
    Some(Subnet {
        id: subnet.string("subnetId")?,
        vpc_id: subnet.string("vpcId")?,
        zone: subnet.string("availabilityZone")?,
        zone_id: subnet.string("availabilityZoneId").unwrap_or_default(),
    })
}
