use serde_json::json;

use super::*;

const NETWORK: &str = "\
# Our own networks.
- target: subnet
  group: net.example.org
  kind: Network
  plural: networks
  scope: Namespaced
  valueFrom: ['status.subnets[0].id']
  readyWhen: {fields: {status.phase: [Up]}}
";

fn load(bytes: impl AsRef<[u8]>) -> Result<Catalogue, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("more.yaml");
    std::fs::write(&path, bytes).unwrap();
    Catalogue::load(Some(&path)).map_err(|error| error.to_string().split_once("more.yaml").unwrap().1.to_owned())
}

/// Whether the object is ready, and its value.
fn seen(catalogue: &Catalogue, api_version: &str, kind: &str, mut object: Value) -> Option<(bool, Option<String>)> {
    object["metadata"]["name"] = json!("one");
    let (text, group) = (serde_json::value::to_raw_value(&object).unwrap(), api_version.split_once('/').unwrap().0);
    let (_, target) = catalogue.find(group, kind).unwrap().extract(Json::from(&*text))?;
    Some((target.ready, target.value))
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{NETWORK}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let as_json = input::parse("", NETWORK.as_bytes()).unwrap()[0].root.to_json();
    let files = [
        NETWORK.into(),
        format!("\u{feff}{}", NETWORK.replace('\n', "\r\n")).into_bytes(),
        format!("---\n---\n{NETWORK}---\n").into_bytes(),
        as_json.to_string().into_bytes(),
        as_json[0].to_string().into_bytes(),
        utf16,
    ];
    for file in files {
        let catalogue = load(file).unwrap();
        let network = |status| seen(&catalogue, "net.example.org/v1", "Network", json!({"status": status}));
        assert_eq!(network(json!({"phase": "Up", "subnets": [{"id": "s-1"}]})), Some((true, Some("s-1".into()))));
        assert_eq!(network(json!({"subnets": "none yet"})), Some((false, None)));
    }
}

#[test]
fn a_mistake_in_a_file_is_named_with_its_line() {
    let cases = [
        ("target: subnet", "target: subnets", ":2:3: target: unknown variant `subnets`, expected one of `cluster`"),
        ("net.example.org", "net.example.org/v1", ":3:3: group: write the API group of a CRD, without a version"),
        ("net.example.org", "''", ":3:3: group: write the API group of a CRD"),
        ("plural: networks", "plural: Networks", ":5:3: plural: write the CRD's plural in lower case"),
        ("  scope: Namespaced\n", "", ":2:3: missing field `scope`"),
        ("valueFrom:", "value:", ":7:3: value: unknown field `value`"),
        ("['status.subnets[0].id']", "[]", ":7:3: valueFrom: list the field paths"),
        ("  kind: Network\n", "  kind: A\n  kind: B\n", ":5:3: the key `kind` is already on line 4"),
    ];
    for (from, to, expected) in cases {
        let message = load(NETWORK.replace(from, to)).unwrap_err();
        assert!(message.starts_with(expected), "{to}: {message}");
    }
    assert!(load(NETWORK.repeat(2)).unwrap_err().contains("Network.net.example.org is listed twice"));
}

#[test]
fn an_entry_replaces_the_built_in_one_of_its_kind() {
    let catalogue =
        load(NETWORK.replace("net.example.org", "ec2.aws.upbound.io").replace("Network", "Subnet")).unwrap();
    assert_eq!(catalogue.kinds().len(), Catalogue::load(None).unwrap().kinds().len());
    let subnet = json!({"status": {"phase": "Up"}});
    assert_eq!(seen(&catalogue, "ec2.aws.upbound.io/v1beta1", "Subnet", subnet), Some((true, None)));
}

#[test]
fn a_target_that_failed_or_is_going_away_is_not_used() {
    let catalogue = Catalogue::load(None).unwrap();
    let cluster = |object| seen(&catalogue, "eks.services.k8s.aws/v1alpha1", "Cluster", object).map(|(ready, _)| ready);
    let holds = |name| json!({"type": name, "status": "True"});
    let synced = holds("ACK.ResourceSynced");
    assert_eq!(cluster(json!({"status": {"conditions": [synced], "status": "ACTIVE"}})), Some(true));
    assert_eq!(cluster(json!({"status": {"conditions": [synced], "status": "CREATING"}})), Some(false));
    assert_eq!(cluster(json!({"status": {"conditions": [synced, holds("ACK.Terminal")]}})), Some(false));
    assert_eq!(cluster(json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}})), None);
}
