//! EC2's query protocol: a request, written with the member names of its API model, as a flat form.

use serde_json::{Value, json};

const API_VERSION: &str = "2016-11-15";

#[derive(Clone)]
pub struct Query {
    pub action: &'static str,
    pairs: Vec<(String, String)>,
}

impl Query {
    pub fn new(action: &'static str, members: Value) -> Self {
        let pairs = vec![("Action".into(), action.into()), ("Version".into(), API_VERSION.into())];
        let mut query = Self { action, pairs };
        query.flatten("", members);
        query
    }

    pub fn page(&self, token: Option<String>) -> Self {
        let mut query = self.clone();
        query.pairs.extend(token.map(|token| ("NextToken".into(), token)));
        query
    }

    pub fn encode(&self) -> String {
        // Not every reader of a form takes `+` for a space; a plus sign itself is already escaped.
        form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.pairs).finish().replace('+', "%20")
    }

    /// The user data in base64, if the request holds any.
    pub fn user_data(&self) -> Option<&str> {
        self.pairs.iter().find(|(key, _)| key == "LaunchTemplateData.UserData").map(|(_, value)| value.as_str())
    }

    fn flatten(&mut self, key: &str, value: Value) {
        match value {
            Value::Null => {}
            Value::String(text) => self.pairs.push((key.into(), text)),
            Value::Bool(_) | Value::Number(_) => self.pairs.push((key.into(), value.to_string())),
            Value::Array(items) => {
                for (index, item) in items.into_iter().enumerate() {
                    self.flatten(&format!("{key}.{}", index + 1), item);
                }
            }
            Value::Object(members) => {
                let dot = if key.is_empty() { "" } else { "." };
                for (member, value) in members {
                    self.flatten(&format!("{key}{dot}{}", location(&member)), value);
                }
            }
        }
    }
}

/// A filter's values are patterns, unless their wildcards are escaped.
pub fn filter(name: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let exactly = |value: &str| value.replace('\\', r"\\").replace('*', r"\*").replace('?', r"\?");
    json!({"Name": name, "Values": values.into_iter().map(|value| exactly(value.as_ref())).collect::<Vec<_>>()})
}

/// A member's `locationName`, for those of our calls where the model's differs from its name.
pub fn location(member: &str) -> &str {
    match member {
        "BlockDeviceMappings" => "BlockDeviceMapping",
        "DefaultVersion" => "SetDefaultVersion",
        "Filters" => "Filter",
        "Groups" | "SecurityGroupIds" => "SecurityGroupId",
        "InstanceTypes" => "InstanceType",
        "LaunchTemplateIds" => "LaunchTemplateId",
        "LaunchTemplateNames" => "LaunchTemplateName",
        "LicenseSpecifications" => "LicenseSpecification",
        "MetricCategoryIds" => "MetricCategoryId",
        "NetworkInterfaces" => "NetworkInterface",
        "Resources" => "ResourceId",
        "SecondaryInterfaces" => "SecondaryInterface",
        "StandbyAvailabilityZones" => "StandbyAvailabilityZone",
        "TagSpecifications" => "TagSpecification",
        "Tags" => "Tag",
        "Values" => "Value",
        "Versions" => "LaunchTemplateVersion",
        same => same,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_are_sent_by_their_location_names() {
        let data = json!({
            "BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"Encrypted": true, "VolumeSize": 50}}],
            "NetworkInterfaces": [{"DeviceIndex": 0, "Groups": ["sg-1", "sg-2"]}],
            "SecurityGroupIds": [],
            "KeyName": null,
            "TagSpecifications": [{"ResourceType": "volume", "Tags": [{"Key": "a b", "Value": "1+1&"}]}],
        });
        let form = Query::new("CreateLaunchTemplate", json!({"LaunchTemplateData": data})).encode();
        assert_eq!(
            form.replace("LaunchTemplateData.", "").split('&').collect::<Vec<_>>(),
            [
                "Action=CreateLaunchTemplate",
                "Version=2016-11-15",
                "BlockDeviceMapping.1.DeviceName=%2Fdev%2Fxvda",
                "BlockDeviceMapping.1.Ebs.Encrypted=true",
                "BlockDeviceMapping.1.Ebs.VolumeSize=50",
                "NetworkInterface.1.DeviceIndex=0",
                "NetworkInterface.1.SecurityGroupId.1=sg-1",
                "NetworkInterface.1.SecurityGroupId.2=sg-2",
                "TagSpecification.1.ResourceType=volume",
                "TagSpecification.1.Tag.1.Key=a%20b",
                "TagSpecification.1.Tag.1.Value=1%2B1%26",
            ]
        );
    }
}
