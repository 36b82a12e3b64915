//! Ways to make calls go wrong.

use std::sync::Arc;

use serde_json::Value;

use super::{Call, Service, Sim, eks, error::Error, wire};

/// What goes wrong, and for which calls: by default all of them, until it is cleared.
///
/// The SDK retries by itself, and each of its attempts counts as a call.
#[must_use]
pub struct Fault {
    effect: Effect,
    filters: Vec<Filter>,
    skip: usize,
    times: usize,
}

type Filter = Box<dyn Fn(&Call) -> bool + Send>;

#[derive(Clone)]
pub(super) enum Effect {
    Refuse(Arc<dyn Fn(&Call) -> Error + Send + Sync>),
    Hang,
    HangUp,
    LoseReply,
    Stale,
    Reply(Value),
    Rewrite(Arc<dyn Fn(&mut Value) + Send + Sync>),
}

impl Fault {
    fn new(effect: Effect) -> Self {
        Self { effect, filters: Vec::new(), skip: 0, times: usize::MAX }
    }

    fn refuse(error: impl Fn(&Call) -> Error + Send + Sync + 'static) -> Self {
        Self::new(Effect::Refuse(Arc::new(error)))
    }

    pub fn error(status: u16, code: &str, message: &str) -> Self {
        let error = Error::new(status, code, message);
        Self::refuse(move |_| error.clone())
    }

    pub fn unavailable() -> Self {
        Self::error(503, "ServiceUnavailableException", "The service is unavailable.")
    }

    /// Throttles in each service's own words.
    pub fn throttle() -> Self {
        Self::refuse(|call| match call.service {
            Service::Eks => Error::new(429, "TooManyRequestsException", "Too Many Requests"),
            Service::Ec2 => Error::new(503, "RequestLimitExceeded", "Request limit exceeded."),
            Service::Ssm => Error::bad("ThrottlingException", "Rate exceeded"),
            _ => Error::bad("Throttling", "Rate exceeded"),
        })
    }

    /// Denies as IAM would.
    pub fn deny() -> Self {
        Self::refuse(denial)
    }

    /// DescribeNodegroup says "not found" of a group that may well exist.
    pub fn not_found() -> Self {
        Self::refuse(|_| eks::no_such_resource()).on("DescribeNodegroup")
    }

    /// CreateNodegroup cannot see the node role yet.
    pub fn role_not_visible() -> Self {
        Self::refuse(|call| eks::role_not_trusted(&call.request["nodeRole"])).on("CreateNodegroup")
    }

    /// No effect and no answer, while the connection stays open.
    pub fn hang() -> Self {
        Self::new(Effect::Hang)
    }

    /// No effect, and the connection is closed.
    pub fn hang_up() -> Self {
        Self::new(Effect::HangUp)
    }

    /// The call takes effect, and the connection is closed.
    pub fn lose_reply() -> Self {
        Self::new(Effect::LoseReply)
    }

    /// DescribeNodegroup shows the group as it was before its last change.
    pub fn stale() -> Self {
        Self::new(Effect::Stale).on("DescribeNodegroup")
    }

    /// Answers with this, in the service's protocol, and does nothing.
    pub fn reply(body: Value) -> Self {
        Self::new(Effect::Reply(body))
    }

    /// Edits a successful reply. XML replies are edited as JSON with the same element names.
    pub fn rewrite(edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Self {
        Self::new(Effect::Rewrite(Arc::new(edit)))
    }

    /// Only this operation (`DescribeNodegroup`) or service (`ec2`).
    pub fn on(self, name: &str) -> Self {
        let name = name.to_owned();
        self.when(move |call| call.operation == name || call.service.name() == name)
    }

    pub fn account(self, account: &str) -> Self {
        let account = account.to_owned();
        self.when(move |call| call.account == account)
    }

    /// Only calls about this node group.
    pub fn group(self, group: &str) -> Self {
        let target = eks::GroupId::parse(group).to_string();
        self.when(move |call| call.target == target)
    }

    /// The filter runs under the simulator's lock, so it must not use a [`Sim`].
    pub fn when(mut self, filter: impl Fn(&Call) -> bool + Send + 'static) -> Self {
        self.filters.push(Box::new(filter));
        self
    }

    /// Lets the first matching calls through.
    pub fn after(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }
}

pub(super) fn denial(call: &Call) -> Error {
    let (account, action) = (&call.account, call.action());
    let message = format!(
        "User: arn:aws:iam::{account}:user/paddock is not authorized to perform: {action} \
         because no identity-based policy allows the {action} action"
    );
    match call.service {
        Service::Eks => Error::new(403, "AccessDeniedException", message),
        Service::Ssm => Error::bad("AccessDeniedException", message),
        Service::Ec2 => Error::new(
            403,
            "UnauthorizedOperation",
            // The blob is new each time, so a status that quotes it never settles.
            format!(
                "You are not authorized to perform this operation. {message}. \
                 Encoded authorization failure message: {}",
                wire::request_id()
            ),
        ),
        _ => Error::new(403, "AccessDenied", message),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultId(usize);

#[derive(Default)]
pub(super) struct Faults {
    injected: usize,
    active: Vec<(FaultId, Fault)>,
}

impl Faults {
    /// The effect of the oldest fault that is due for this call.
    pub fn strike(&mut self, call: &Call) -> Option<Effect> {
        self.active.retain(|(_, fault)| fault.times > 0);
        for (_, fault) in &mut self.active {
            if !fault.filters.iter().all(|matches| matches(call)) {
                continue;
            }
            if fault.skip == 0 {
                fault.times -= 1;
                return Some(fault.effect.clone());
            }
            fault.skip -= 1;
        }
        None
    }
}

/// Faults reach every account and region, unless they are narrowed.
impl Sim {
    pub fn inject(&self, fault: Fault) -> FaultId {
        let faults = &mut self.cloud.lock().faults;
        faults.injected += 1;
        let id = FaultId(faults.injected);
        faults.active.push((id, fault));
        id
    }

    pub fn clear_fault(&self, id: FaultId) {
        self.cloud.lock().faults.active.retain(|(it, _)| *it != id);
    }

    pub fn clear_faults(&self) {
        self.cloud.lock().faults.active.clear();
    }
}
