//! Cluster API's `AWSManagedMachinePool`, with the MachinePool, Cluster and control plane that complete it.

use std::collections::HashMap;
use std::path::Path;

use super::draft::Draft;
use super::value::{Field, Value};
use super::{Context, Format, Level, Options, kubernetes};
use crate::input::Document;
use crate::model::Field::{LaunchTemplateData, NodeRoleArn, RemoteAccess, SubnetIds};

/// From these lengths on, Cluster API hashes a name that it generates.
const MAX_GROUP_NAME: usize = 64;
const MAX_CLUSTER_NAME: usize = 100;
const SIZE_OWNER: &str = "cluster.x-k8s.io/replicas-managed-by";
const CONTROL_PLANE: &str = "AWSManagedControlPlane";
const CLUSTER_LABEL: &str = "cluster.x-k8s.io/cluster-name";
const PAUSED: &str = "cluster.x-k8s.io/paused";

type Respell = fn(&Value) -> Value;

/// The related objects by scope, kind, namespace and name. A MachinePool goes by the name of the pool that it points at.
/// `None` stands for two that differ.
pub struct Index(HashMap<[String; 4], Option<Value>>);

impl Index {
    pub fn new(documents: &[Document], options: &Options) -> Self {
        let mut index = Self(HashMap::new());
        for document in documents {
            let name = match (document.group(), document.kind()) {
                ("cluster.x-k8s.io", "MachinePool") => "spec.template.spec.infrastructureRef.name",
                ("cluster.x-k8s.io", "Cluster") | ("controlplane.cluster.x-k8s.io", CONTROL_PLANE) => "metadata.name",
                _ => continue,
            };
            let object = kubernetes::read(&document.root, Some(options));
            index.add(document, document.kind(), &object.at(name), &object);
            // Without its Cluster, a control plane is found by the label that Cluster API gives it.
            if document.kind() == CONTROL_PLANE && !cluster_label(&object).is_absent() {
                index.add(document, CLUSTER_LABEL, &cluster_label(&object), &object);
            }
        }
        index
    }

    fn add(&mut self, document: &Document, kind: &str, name: &Value, object: &Value) {
        let spec = object.at("spec").to_string();
        for key in keys(document, kind, &object.at("metadata.namespace"), name) {
            let drop_rival =
                |known: &mut Option<Value>| _ = known.take_if(|known| known.at("spec").to_string() != spec);
            self.0.entry(key).and_modify(drop_rival).or_insert_with(|| Some(object.clone()));
        }
    }

    /// The nearest to the pool's own file. Two that are as near make the draft incomplete.
    fn get(&self, draft: &mut Draft<'_>, pool: &Document, kind: &str, namespace: &Value, name: &Value) -> Value {
        let Some(found) = keys(pool, kind, namespace, name).find_map(|key| self.0.get(&key)) else {
            return Value::Absent;
        };
        if found.is_none() {
            let message = format!("the input has two that differ for its {kind} {name}; convert one cluster at a time");
            draft.remark(Level::Incomplete, draft.span, message);
        }
        found.clone().unwrap_or_default()
    }
}

fn cluster_label(object: &Value) -> Value {
    object.at("metadata.labels").entry(CLUSTER_LABEL).map(|label| label.value.clone()).unwrap_or_default()
}

/// In the document's file, in each folder above it, and anywhere: several clusters' folders often use the same names.
fn keys(document: &Document, kind: &str, namespace: &Value, name: &Value) -> impl Iterator<Item = [String; 4]> {
    let scopes = Path::new(&document.source.name).ancestors().map(|scope| scope.display().to_string());
    scopes.chain(["*".to_owned()]).map(|scope| [scope, kind.to_owned(), namespace.to_string(), name.to_string()])
}

pub fn convert(document: &Document, context: &mut Context<'_>) {
    let object = kubernetes::read(&document.root, Some(context.options));
    let (namespace, name) = (object.at("metadata.namespace"), object.at("metadata.name"));
    let mut draft = kubernetes::start(document, Format::ClusterApi, context);
    let mut find = |kind: &str, name: &Value| context.cluster_api.get(&mut draft, document, kind, &namespace, name);
    let pool = find("MachinePool", &name);
    let cluster_name =
        pool.field("spec.clusterName").map_or_else(|| cluster_label(&object), |field| field.value.clone());
    let cluster = find("Cluster", &cluster_name);
    let control_plane = match cluster.at("spec.controlPlaneRef.name") {
        Value::Absent => find(CLUSTER_LABEL, &cluster_name),
        name => find(CONTROL_PLANE, &name),
    };
    let is_paused = cluster.at("spec.paused").is_true()
        || [&object, &pool].iter().any(|it| it.at("metadata.annotations").entry(PAUSED).is_some());
    if is_paused {
        kubernetes::doubt_paused(&mut draft);
    }

    let namespace = Some(namespace).filter(|namespace| !namespace.is_absent());
    let namespace = namespace.or_else(|| context.options.namespace.as_deref().map(Value::from));
    draft.take("spec.eksNodegroupName");
    for (to, owner, path, limit) in [
        ("nodeGroupName", &object, "spec.eksNodegroupName", MAX_GROUP_NAME),
        ("clusterName", &control_plane, "spec.eksClusterName", MAX_CLUSTER_NAME),
    ] {
        let written = Some(owner.at(path)).filter(|name| !name.is_absent() && name.as_text() != Some(""));
        let name = written.or_else(|| generated_name(&mut draft, owner, namespace.clone(), limit));
        draft.derive(&format!("spec.forProvider.{to}"), name.unwrap_or_else(|| context.options.lookup(to)));
    }
    if control_plane.is_absent() {
        let message = "its Cluster or AWSManagedControlPlane, which give the cluster and region, is not in the input";
        draft.remark(Level::Note, draft.span, message);
    }
    carry_place(&mut draft, &control_plane);
    carry_template(&mut draft);
    kubernetes::carry_metadata(&mut draft, &[]);
    carry_pool(&mut draft, &pool, object.field("spec.awsLaunchTemplate").is_some());
    carry_spec(&mut draft, &control_plane);
    kubernetes::settle_size_policy(&mut draft, !is_paused);
    context.done.objects.push(draft.finish());
}

/// The name that Cluster API gives to what has none: `namespace_name`.
fn generated_name(draft: &mut Draft<'_>, owner: &Value, namespace: Option<Value>, limit: usize) -> Option<Value> {
    let name = owner.field("metadata.name")?.value.clone();
    let name = name.as_text().map_or_else(|| name.clone(), |text| text.replace('.', "_").into());
    let namespace = namespace.unwrap_or_else(|| {
        draft.doubt_identity("names in EKS start with the namespace, taken to be default (see --namespace)");
        "default".into()
    });
    Some(Value::concat([namespace, "_".into(), name])).filter(|name| name.as_text().is_none_or(|t| t.len() < limit))
}

fn carry_place(draft: &mut Draft<'_>, control_plane: &Value) {
    draft.corroborate("region", &control_plane.at("spec.region"));
    // A node's ID is `aws:///eu-north-1a/i-…`.
    let nodes = draft.peek("spec.providerIDList");
    let zone = nodes.items().iter().find_map(|id| id.as_text()?.strip_prefix("aws:///")?.split('/').next());
    let region = zone.and_then(|zone| zone.get(..=zone.find(|letter: char| letter.is_ascii_digit())?));
    draft.corroborate("region", &region.map(Value::from).unwrap_or_default());

    let [kind, name] = ["kind", "name"].map(|part| control_plane.at("spec.identityRef").at(part));
    if !name.is_absent() && kind.as_text() != Some("AWSClusterControllerIdentity") {
        draft.need_provider_config(&name.to_string(), &format!("its control plane's identityRef is the {kind} {name}"));
    }
}

fn carry_template(draft: &mut Draft<'_>) {
    draft
        .leave_unmanaged(&["launchTemplate.version"], "status has the newest version, which the group may not run yet");
    if let Some(id) = draft.take("status.launchTemplateID") {
        draft.put("spec.forProvider.launchTemplate.id", &id);
        draft.carry("status.launchTemplateVersion", "spec.forProvider.launchTemplate.version");
    }
    if !draft.peek("spec.awsLaunchTemplate").is_absent() {
        // Whether EKS took the type or reports CUSTOM depends on the image that Cluster API looked up.
        draft.omit("spec.amiType", Some(crate::model::Field::AmiType), "the launch template's image decides it");
    }
    draft.omit("spec.awsLaunchTemplate", Some(LaunchTemplateData), "the group keeps the template that it has");
}

fn carry_pool(draft: &mut Draft<'_>, pool: &Value, has_template: bool) {
    if pool.is_absent() {
        draft.remark(
            Level::Note,
            draft.span,
            "its MachinePool is not in the input, so size and version stay as they are",
        );
        return;
    }
    draft.derive("spec.forProvider.scalingConfig.desiredSize", pool.at("spec.replicas"));
    if pool.at("metadata.annotations").entry(SIZE_OWNER).is_some_and(|owner| owner.value.as_text() != Some("false")) {
        draft.leave_size_alone();
    }
    draft.remember("the MachinePool's failureDomains", &pool.at("spec.failureDomains"), Some(SubnetIds));
    let version = pool.at("spec.template.spec.version");
    let why = match version.as_text() {
        _ if version.is_absent() => return,
        _ if has_template => "the launch template's image decides it",
        Some(text) => {
            let minor = text.trim_start_matches('v').split('.').take(2).collect::<Vec<_>>().join(".");
            return draft.derive("spec.forProvider.version", minor.into());
        }
        None => "it is not known, so the version stays as it is",
    };
    let field = Field { key: "the MachinePool's version".into(), value: version, span: draft.span };
    draft.leave_out(Level::Note, &field, Some(crate::model::Field::Version), why);
}

fn carry_spec(draft: &mut Draft<'_>, control_plane: &Value) {
    draft.derive("spec.forProvider.tags", control_plane.at("spec.additionalTags"));
    for (from, to) in [
        ("additionalTags", "tags"),
        ("amiType", "amiType"),
        ("amiVersion", "releaseVersion"),
        ("diskSize", "diskSize"),
        ("labels", "labels"),
        ("nodeRepairConfig", "nodeRepairConfig"),
        ("scaling", "scalingConfig"),
        ("subnetIDs", "subnetIds"),
        ("updateConfig", "updateConfig"),
    ] {
        draft.carry(&format!("spec.{from}"), &format!("spec.forProvider.{to}"));
    }
    draft.take("spec.providerIDList");
    let respelt: [(_, _, Respell); 3] = [
        ("instanceType", "instanceTypes", |one| Value::list([one.clone()])),
        ("capacityType", "capacityType", as_eks_spells_it),
        ("taints", "taints", |taints| taints.rebuild(&mut respell_effect)),
    ];
    for (from, to, respell) in respelt {
        if let Some(field) = draft.take(&format!("spec.{from}")) {
            draft.put(&format!("spec.forProvider.{to}"), &Field { value: respell(&field.value), ..field });
        }
    }
    for (fields, affects, why) in [
        (&["roleName", "rolePath"][..], Some(NodeRoleArn), "the group keeps its role, whose ARN is not in the file"),
        (&["roleAdditionalPolicies", "rolePermissionsBoundary"], None, "Paddock manages no IAM role"),
        (&["availabilityZones", "availabilityZoneSubnetType"], Some(SubnetIds), "the group keeps its subnets"),
        (&["remoteAccess"], Some(RemoteAccess), "Cluster API adds to it from the cluster, and the group keeps it"),
        (&["lifecycleHooks"], None, "the Auto Scaling group keeps its hooks"),
    ] {
        fields.iter().for_each(|field| draft.omit(&format!("spec.{field}"), affects, why));
    }
}

fn respell_effect(taint: &Value) -> Value {
    let respell = |field: &Field| match field.key.as_text() {
        Some("effect") => Field { value: as_eks_spells_it(&field.value), ..field.clone() },
        _ => field.clone(),
    };
    if taint.fields().is_empty() { taint.clone() } else { Value::map(taint.fields().iter().map(respell)) }
}

fn as_eks_spells_it(value: &Value) -> Value {
    match value.as_text() {
        Some("onDemand") => "ON_DEMAND".into(),
        Some(text) => text.replace('-', "_").to_ascii_uppercase().into(),
        None => value.clone(),
    }
}
