//! STS, and who is calling. The access key decides the account.

use std::{collections::HashMap, time::Duration};

use jiff::Timestamp;
use serde_json::json;

use super::{
    ACCOUNT, Call, Service, Sim,
    error::{Error, Result, refuse_if},
    fault::denial,
    region::{iso_time, partition},
};
use crate::json::Lenient;

#[derive(Default)]
pub(super) struct Identities {
    /// The external ID that each assumable role demands.
    roles: HashMap<String, Option<String>>,
    sessions: HashMap<String, Session>,
    /// The Kubernetes groups of each cluster's ARN and principal.
    pub access_entries: HashMap<(String, String), Vec<String>>,
}

struct Session {
    account: String,
    role: String,
    arn: String,
    expires: Timestamp,
}

impl Identities {
    /// A key that names no account belongs to the default one.
    pub fn account_of(&self, key: &str) -> String {
        let named = key.strip_prefix("AKIASIM0");
        let assumed = self.sessions.get(key).map(|session| session.account.as_str());
        assumed.or(named).unwrap_or(ACCOUNT).into()
    }

    /// The role or user behind a key, while the key is valid.
    pub fn principal_of(&self, key: &str, region: &str, now: Timestamp) -> Option<String> {
        match self.sessions.get(key) {
            Some(session) => (now < session.expires).then(|| session.role.clone()),
            None => Some(format!("arn:{}:iam::{}:user/paddock", partition(region), self.account_of(key))),
        }
    }

    pub fn authenticate(&self, call: &Call, now: Timestamp) -> Result<()> {
        if self.sessions.get(&call.access_key).is_none_or(|session| now < session.expires) {
            return Ok(());
        }
        let message = "The security token included in the request is expired";
        Err(match call.service {
            Service::Eks => Error::new(403, "ExpiredTokenException", message),
            Service::Ssm => Error::bad("ExpiredTokenException", message),
            Service::Ec2 => Error::bad("RequestExpired", "Request has expired."),
            _ => Error::new(403, "ExpiredToken", message),
        })
    }

    pub fn serve(&mut self, call: &Call, now: Timestamp, longest: Duration) -> Result {
        match call.operation.as_str() {
            "GetCallerIdentity" => {
                let account = &call.account;
                let arn = self.sessions.get(&call.access_key).map_or_else(
                    || format!("arn:{}:iam::{account}:user/paddock", partition(&call.region)),
                    |session| session.arn.clone(),
                );
                Ok(json!({"Account": account, "Arn": arn, "UserId": "AIDASIMULATED"}))
            }
            "AssumeRoleWithWebIdentity" if !self.roles.contains_key(call.request["RoleArn"].text()) => {
                Err(Error::new(403, "AccessDenied", "Not authorized to perform sts:AssumeRoleWithWebIdentity"))
            }
            "AssumeRole" | "AssumeRoleWithWebIdentity" => self.assume_role(call, now, longest),
            other => Err(Error::unknown_operation(other)),
        }
    }

    fn assume_role(&mut self, call: &Call, now: Timestamp, longest: Duration) -> Result {
        let request = &call.request;
        let (role, name) = (request["RoleArn"].text(), request["RoleSessionName"].text());
        let allowed = |c: char| c.is_ascii_alphanumeric() || "_+=,.@-".contains(c);
        refuse_if!(
            !(2..=64).contains(&name.len()) || !name.chars().all(allowed),
            "ValidationError",
            "Value '{name}' at 'roleSessionName' failed to satisfy constraint"
        );
        let seconds = request["DurationSeconds"].text().parse().unwrap_or(3600);
        refuse_if!(
            !(900..=3600).contains(&seconds),
            "ValidationError",
            "The requested DurationSeconds is below 900 or exceeds the role's MaxSessionDuration."
        );
        let offered = request["ExternalId"].as_str();
        let is_valid = |id: &str| (2..=1224).contains(&id.len()) && id.chars().all(|c| allowed(c) || ":/".contains(c));
        refuse_if!(
            !offered.is_none_or(is_valid),
            "ValidationError",
            "Value at 'externalId' failed to satisfy constraint"
        );
        match self.roles.get(role) {
            Some(demanded) if demanded.is_none() || demanded.as_deref() == offered => {}
            _ => return Err(denial(call)),
        }

        let account = role.split(':').nth(4).unwrap_or_default().to_owned();
        let role_name = role.rsplit('/').next().unwrap_or_default();
        let partition = partition(&call.region);
        let arn = format!("arn:{partition}:sts::{account}:assumed-role/{role_name}/{name}");
        let expires = now + longest.min(Duration::from_secs(seconds));
        let key = format!("ASIASIM{:013}", self.sessions.len());
        let reply = json!({
            "Credentials": {
                "AccessKeyId": key,
                "SecretAccessKey": super::SECRET,
                "SessionToken": "simulated-session-token",
                "Expiration": iso_time(expires),
            },
            "AssumedRoleUser": {"Arn": arn, "AssumedRoleId": format!("AROASIMULATED:{name}")},
        });
        self.sessions.insert(key, Session { account, role: role.into(), arn, expires });
        Ok(reply)
    }
}

impl Sim {
    /// The long-lived access key of this account.
    pub fn access_key(&self) -> String {
        format!("AKIASIM0{}", self.account)
    }

    /// Lets anyone assume the role, and so act in the account that its ARN names.
    pub fn allow_assume_role(&self, arn: &str, external_id: Option<&str>) {
        self.cloud.lock().identities.roles.insert(arn.into(), external_id.map(Into::into));
    }

    pub fn forbid_assume_role(&self, arn: &str) {
        self.cloud.lock().identities.roles.remove(arn);
    }

    /// Ends all assumed sessions now, sooner than their holders were told.
    pub fn expire_sessions(&self) {
        let sessions = &mut self.cloud.lock().identities.sessions;
        sessions.values_mut().for_each(|session| session.expires = Timestamp::MIN);
    }
}
