//! Which group an object stands for, and with which credentials it is reached.
//!
//! The account, region, role, cluster and name go into `status.identity` before the group is created. Until a group may
//! exist, the record follows the spec. From then on every call follows the record.

use std::sync::Arc;

use kube::ResourceExt;

use super::record::is_bound;
use super::{Observer, StatusDraft};
use crate::api::provider_config::AssumeRole;
use crate::api::status::Identity;
use crate::api::{Hold, NodeGroup, ProviderConfigSpec, Reason, annotation};
use crate::engine::resolve::{self, Sources};
use crate::model::{Change, Effect, ExternalId, Field};
use crate::ports::cloud::{Access, Cloud, Urgency};
use crate::ports::objects::Key;

/// The group that the rest of the pass is about.
pub struct Subject {
    pub cloud: Arc<dyn Cloud>,
    pub id: ExternalId,
    /// The name that the spec asks for.
    pub wanted_name: String,
    /// Where the spec names another region or cluster than the record.
    pub moves: Vec<Change>,
    /// The group may be observed and deleted by its record, but not changed.
    pub restriction: Option<Hold>,
    pub allows_adoption: bool,
}

/// What the spec points at today.
struct Wanted {
    cloud: Arc<dyn Cloud>,
    id: ExternalId,
    config: Option<ProviderConfigSpec>,
}

impl Observer {
    pub(super) async fn identify(
        &self,
        object: &NodeGroup,
        draft: &mut StatusDraft,
        urgency: Urgency,
    ) -> Result<Subject, Hold> {
        let bound = is_bound(&draft.status, self.time());
        let wanted = self.wanted(object, draft, bound, urgency).await;
        let status = &mut draft.status;
        // A launch template must be deleted where it was made before the record moves on.
        let has_template = status.memory.template.is_some();
        let is_deleted = object.metadata.deletion_timestamp.is_some();
        let stays = |record: &&mut Identity| {
            bound || is_deleted || (has_template && wanted.as_ref().is_ok_and(|wanted| !wanted.same_cluster(record)))
        };
        if let Some(record) = status.identity.as_mut().filter(stays) {
            let subject = self.by_record(object, record, wanted, bound, urgency).await?;
            draft.place = Some(subject.cloud.account_region().clone());
            return Ok(subject);
        }
        let wanted = wanted?;
        let identity = wanted.identity();
        if status
            .identity
            .as_ref()
            .is_some_and(|record| !wanted.same_cluster(record) || record.node_group_name != wanted.id.name())
        {
            status.at_provider = None;
            status.memory.forget_attempts();
        }
        if status.identity.as_ref().is_some_and(|record| !wanted.same_cluster(record)) {
            status.memory.remake = None;
        }
        status.identity = Some(identity);
        let id = wanted.id.to_string();
        if status.external_name.as_ref() != Some(&id) {
            tracing::Span::current().record("external_id", id.as_str());
            status.external_name = Some(id);
        }
        let allows_adoption = wanted.allows_adoption();
        let wanted_name = wanted.id.name().into();
        Ok(Subject {
            cloud: wanted.cloud,
            id: wanted.id,
            wanted_name,
            moves: Vec::new(),
            restriction: None,
            allows_adoption,
        })
    }

    async fn wanted(
        &self,
        object: &NodeGroup,
        draft: &mut StatusDraft,
        pinned: bool,
        urgency: Urgency,
    ) -> Result<Wanted, Hold> {
        let config = self.provider_config(object).await?;
        let region = object.spec.for_provider.region.clone().or_else(|| config.as_ref()?.region.clone());
        let assume_role = config.as_ref().and_then(|config| config.assume_role.clone());
        let access = Access { region, assume_role, namespace: Key::of(object).namespace };
        let cloud = self.connector.connect(&access, urgency).await?;
        draft.place = Some(cloud.account_region().clone());
        let sources = Sources { object, objects: &*self.objects, cloud: &*cloud };
        let names = resolve::names(sources, &mut draft.status.resolved, pinned).await?;
        let external_name = object.annotation(annotation::EXTERNAL_NAME);
        let id = ExternalId::wanted(&names.cluster, names.group.as_deref(), external_name, &object.name_any())
            .map_err(|error| Reason::InvalidSpec.because(error))?;
        let wanted = Wanted { cloud, id, config };
        wanted.check_cluster(object, wanted.id.cluster())?;
        Ok(wanted)
    }

    /// The group that a sibling of `reader` names. What that takes is read for `reader`, which is woken when it changes.
    pub(super) async fn named_by(
        &self,
        sibling: &NodeGroup,
        reader: &NodeGroup,
        urgency: Urgency,
    ) -> Result<Identity, Hold> {
        let mut object = sibling.clone();
        object.metadata.name.clone_from(&reader.metadata.name);
        // It stands in where nodeGroupName is absent or optional, as the sibling's own name would.
        if object.annotation(annotation::EXTERNAL_NAME).is_none_or(str::is_empty) {
            object.annotations_mut().insert(annotation::EXTERNAL_NAME.into(), sibling.name_any());
        }
        Ok(self.wanted(&object, &mut StatusDraft::default(), false, urgency).await?.identity())
    }

    async fn provider_config(&self, object: &NodeGroup) -> Result<Option<ProviderConfigSpec>, Hold> {
        let Some(name) = object.spec.provider_config_ref.as_ref().map(|reference| &reference.name) else {
            if self.settings.require_provider_config {
                return Err(Reason::NotAllowed
                    .because("the controller runs with --require-provider-config: set providerConfigRef"));
            }
            return Ok(None);
        };
        let key = Key::of(object);
        let waiting = |cause: String| Reason::WaitingForProviderConfig.because(format!("providerConfigRef: {cause}"));
        let config = self.objects.provider_config(&key, name).await.map_err(|error| waiting(error.to_string()))?;
        let config = config.ok_or_else(|| waiting(format!("there is no ProviderConfig {name}")))?;
        if !config.allowed_namespaces.iter().any(|allowed| allowed == "*" || *allowed == key.namespace) {
            let message = format!("the ProviderConfig {name} does not list {} in allowedNamespaces", key.namespace);
            return Err(Reason::NotAllowed.because(message));
        }
        Ok(Some(config))
    }

    /// Follows the record, whatever became of the references and the ProviderConfig.
    async fn by_record(
        &self,
        object: &NodeGroup,
        record: &mut Identity,
        wanted: Result<Wanted, Hold>,
        bound: bool,
        urgency: Urgency,
    ) -> Result<Subject, Hold> {
        let id = ExternalId::new(&record.cluster_name, &record.node_group_name)
            .map_err(|error| Reason::InvalidSpec.because(format!("status.identity: {error}")))?;
        let mut moves = Vec::new();
        let permitted = wanted.and_then(|wanted| {
            moves = wanted.moves_from(record);
            let account = &wanted.cloud.account_region().account;
            if *account == record.account {
                wanted.check_cluster(object, id.cluster())?;
                // Another role in the same account is a rotation, not a move.
                record.assume_role = wanted.role();
            } else if bound {
                return Err(Reason::ImmutableField.because(format!(
                    "providerConfigRef leads to the account {account}, but {id} is in {}; a group never moves: undo the edit",
                    record.account
                )));
            }
            Ok(wanted)
        });
        let access = Access {
            region: Some(record.region.clone()),
            assume_role: record.assume_role.clone(),
            namespace: Key::of(object).namespace,
        };
        let cloud = match &permitted {
            Ok(wanted) if wanted.same_cluster(record) => wanted.cloud.clone(),
            _ => self.connector.connect(&access, urgency).await?,
        };
        // Elsewhere the group would seem to be gone.
        if cloud.account_region().account != record.account {
            return Err(Reason::AccessDenied.because(format!(
                "{id} is in the account {}, but the controller's credentials now lead to {}",
                record.account,
                cloud.account_region().account
            )));
        }
        let recorded_name = record.base_name.as_deref().unwrap_or(id.name());
        let wanted_name = permitted.as_ref().map_or(recorded_name, |wanted| wanted.id.name()).to_owned();
        let allows_adoption = permitted.as_ref().is_ok_and(Wanted::allows_adoption);
        Ok(Subject { cloud, id, wanted_name, moves, restriction: permitted.err(), allows_adoption })
    }
}

impl Wanted {
    fn role(&self) -> Option<AssumeRole> {
        self.config.as_ref()?.assume_role.clone()
    }

    fn allows_adoption(&self) -> bool {
        self.config.as_ref().is_none_or(|config| config.allow_adoption == Some(true))
    }

    fn identity(&self) -> Identity {
        let place = self.cloud.account_region();
        Identity {
            account: place.account.clone(),
            region: place.region.clone(),
            assume_role: self.role(),
            cluster_name: self.id.cluster().into(),
            node_group_name: self.id.name().into(),
            ..Identity::default()
        }
    }

    /// In the same account, region and cluster.
    fn same_cluster(&self, record: &Identity) -> bool {
        self.moves_from(record).is_empty()
    }

    fn moves_from(&self, record: &Identity) -> Vec<Change> {
        let place = self.cloud.account_region();
        [
            ("account", &record.account, place.account.as_str()),
            (Field::Region.path(), &record.region, place.region.as_str()),
            (Field::ClusterName.path(), &record.cluster_name, self.id.cluster()),
        ]
        .into_iter()
        .filter(|(_, from, to)| from != to)
        .map(|(field, from, to)| Change {
            field: field.into(),
            from: Some(from.clone()),
            to: Some(to.into()),
            effect: Effect::Replaces,
        })
        .collect()
    }

    fn check_cluster(&self, object: &NodeGroup, cluster: &str) -> Result<(), Hold> {
        let allowed = self.config.as_ref().and_then(|config| config.allowed_clusters.as_ref());
        if allowed.is_none_or(|allowed| allowed.iter().any(|name| name == cluster || name == "*")) {
            return Ok(());
        }
        let name = object.spec.provider_config_ref.as_ref().map_or("", |reference| &reference.name);
        Err(Reason::NotAllowed.because(format!("the ProviderConfig {name} does not list {cluster} in allowedClusters")))
    }
}
