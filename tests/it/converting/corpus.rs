//! Other projects' files, as their authors wrote them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::*;

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

/// A value of the right kind for a name that `convert` asks for.
fn plausible(name: &str) -> String {
    let kinds = [
        ("region", REGION),
        ("subnet", "subnet-0a"),
        ("role", ROLE),
        ("launchtemplate", "lt-0a"),
        ("release", "1.33.0-20250704"),
        ("version", "1.33"),
        ("capacitytype", "SPOT"),
        ("ami_type", "AL2023_x86_64_STANDARD"),
        ("instance_type", "m5.large"),
        ("instancetype", "m5.large"),
        ("size", "2"),
        ("instances", "2"),
        ("count", "2"),
        ("number", "2"),
        ("nodes", "2"),
    ];
    // Two groups must not get one name.
    let own = || format!("sample-{}", name.bytes().map(u32::from).sum::<u32>());
    kinds.iter().find(|(word, _)| name.to_lowercase().contains(word)).map_or_else(own, |(_, value)| value.to_string())
}

/// Converts again with a value for each name that the last run asked for.
fn with_what_it_asks_for(path: &str, first: &Ran) -> Ran {
    let mut flags: Vec<String> = Vec::new();
    let mut stderr = first.stderr.clone();
    loop {
        let asked =
            stderr.split("--parameter ").skip(1).filter_map(|rest| rest.split(' ').next()?.split_once("=VALUE"));
        let before = flags.len();
        flags.extend(asked.map(|(name, _)| format!("--parameter={name}={}", plausible(name))));
        let ran = offline(&[], &[vec!["convert", path], flags.iter().map(String::as_str).collect()].concat());
        if flags.len() == before {
            return ran;
        }
        assert!(flags.len() < 200, "{path} keeps asking: {}", ran.stderr);
        stderr = ran.stderr;
    }
}

/// The NodeGroups of a run that are not marked as incomplete.
fn complete_groups(ran: &Ran) -> impl Iterator<Item = Value> {
    let documents = ran.stdout.split("\n---\n").filter(|text| !text.is_empty() && !text.starts_with("# Incomplete"));
    documents.map(|text| text.value()).filter(|document| document["kind"] == "NodeGroup")
}

#[test]
#[ignore = "slow: see CONTRIBUTING.md"]
fn every_file_converts_or_says_why_not_and_what_is_complete_is_valid() {
    let Some(root) = corpus("") else { return };
    let mut counts = BTreeMap::new();
    let mut unfinished = BTreeMap::new();
    let mut groups = Vec::new();
    for folder in ["ack", "capa", "cloudformation", "crossplane", "eksctl"] {
        for file in files(&root.join(folder)) {
            let path = file.to_str().unwrap();
            let mut ran = offline(&[], &["convert", path]);
            let [total, alone, with_values] = counts.entry(folder).or_insert([0; 3]);
            *total += 1;
            if ran.code == Some(0) {
                *alone += 1;
            } else {
                ran = with_what_it_asks_for(path, &ran);
                *with_values += usize::from(ran.code == Some(0));
            }
            groups.extend(complete_groups(&ran));
            if ran.code != Some(0) {
                unfinished.insert(file.file_stem().unwrap().to_str().unwrap().to_owned(), ran.stderr);
            }
        }
    }

    const SELF_MANAGED: &str = "a new group beside the self-managed one";
    const OLD_MODE: &str = "has no resources mode";
    let reasons = [
        ("cdk-many-nodegroups", SELF_MANAGED),
        ("composition-awslabs", OLD_MODE),
        ("composition-awslabs-subnet-labels", OLD_MODE),
        ("composition-gitops-argocd", OLD_MODE),
        ("composition-multi-cluster-gitops", OLD_MODE),
        ("composition-platform-ref-2020", OLD_MODE),
        ("composition-platform-ref-2023", OLD_MODE),
        ("composition-vfarcic-official", OLD_MODE),
        ("examples-nodegroup", "cannot be set beside maxUnavailable"),
        ("helm-template-vfarcic", "render it first"),
        ("quickstart-nodegroup-2020-02", SELF_MANAGED),
        ("quickstart-nodegroup-2020-08", SELF_MANAGED),
        ("se-existing-role", "arn:aws:iam::XXXXXXXXXX:role"),
        ("selfmanaged-amazon-eks-nodegroup", SELF_MANAGED),
        ("selfmanaged-refarch", SELF_MANAGED),
        ("test-override-bootstrap", "\"<generated>\" must be"),
        ("test-taints-max-pods", "\"<generated>\" must be"),
        ("training-p4de-odcr-vpc", "\"PLACEHOLDER_AWS_REGION\" must be"),
        ("training-p5-capacity-block", "\"PLACEHOLDER_AWS_REGION\" must be"),
        ("upjet-generated-namespaced", "no label can be \"example[*]\""),
        ("upjet-generated-v1beta2", "no label can be \"example[*]\""),
    ];
    assert_eq!(unfinished.keys().collect::<Vec<_>>(), reasons.map(|(file, _)| file), "{unfinished:#?}");
    for (file, reason) in reasons {
        assert_contains(&unfinished[file], &[reason]);
    }
    let published = std::fs::read_to_string(repository().join("docs/migration.md")).unwrap();
    for ([total, alone, with_values], name) in
        counts.into_values().zip(["ACK", "Cluster API", "CloudFormation", "Crossplane", "eksctl"])
    {
        let row = format!("| {name} | {total} | {alone} | {with_values} | {} |", total - alone - with_values);
        assert!(published.contains(&row), "docs/migration.md lacks {row}");
    }

    let w = World::idle();
    for (index, group) in groups.iter_mut().enumerate() {
        merge(&mut group["metadata"], &json!({"namespace": w.namespace, "name": format!("group-{index}")}));
        // In one file, the samples that name one group would be refused as rivals.
        w.scratch.write(&format!("group-{index}.json"), group.to_string()).unwrap();
    }
    w.paddock(&["validate", w.scratch.path().to_str().unwrap()]).exits(0);
    let all = w.scratch.path().join("all.json");
    std::fs::write(&all, json!({"apiVersion": "v1", "kind": "List", "items": groups}).to_string()).unwrap();
    let all = all.to_str().unwrap();
    let accepted = w.kubectl(&["apply", "--dry-run=server", "--validate=strict", "-f", all]).exits(0).lines().count();
    assert_eq!(accepted, groups.len());
    assert!(published.contains(&format!("All {accepted} complete NodeGroups")), "there are {accepted}");
}

#[test]
fn each_template_is_the_same_in_yaml_and_in_json() {
    let Some(root) = corpus("") else { return };
    let all = [files(&root.join("intrinsics")), files(&root.join("cloudformation"))].concat();
    let pairs = all.iter().filter(|file| file.extension().unwrap() == "yaml" && file.with_extension("json").exists());
    let mut count = 0;
    for yaml in pairs {
        let json = yaml.with_extension("json");
        let ran = offline(&[], &["diff", yaml.to_str().unwrap(), json.to_str().unwrap(), "--output", "json"]);
        assert_eq!(ran.exits(0).value()["otherResources"], json!([]), "{yaml:?}");
        count += 1;
    }
    assert_eq!(count, 8);
}
