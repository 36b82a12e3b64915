//! A request's way through identity, hooks and faults to its service, and into the log.

use http::{Request, Response};

use super::{
    Call, Cloud, Outcome, Service, Sim, autoscaling, cloudformation, ec2, eks, error::Result, fault::Effect, ssm, wire,
};
use crate::{Moment, Verdict};

#[derive(Debug)]
pub enum Reply {
    Response(Response<Vec<u8>>),
    /// Never answer.
    Hang,
    /// Close the connection.
    Lost,
}

impl Sim {
    /// Serves one signed request. It needs no socket and no runtime, and never waits.
    pub fn handle(&self, request: &Request<impl AsRef<[u8]>>) -> Reply {
        let mut call = match wire::decode(request) {
            Ok(call) => call,
            Err(error) => return Reply::Response(wire::encode_error(Service::Eks, &error)),
        };
        {
            let cloud = self.cloud.lock();
            call.at = cloud.now();
            call.account = cloud.identities.account_of(&call.access_key);
        }
        let hung_up = self.hook.hangs_up(Moment::Before, &call);

        let mut cloud = self.cloud.lock();
        let effect = if hung_up { Some(Effect::HangUp) } else { cloud.faults.strike(&call) };
        let reply = cloud.answer(&mut call, effect);
        let keep = cloud.settings.keep_log;
        let place = cloud.log.record(&call, keep);
        drop(cloud);

        if call.outcome != Outcome::Unserved && self.hook.hangs_up(Moment::After, &call) {
            if let Some(place) = place {
                self.cloud.lock().log.mark_reply_lost(place);
            }
            return Reply::Lost;
        }
        reply
    }

    /// Runs `hook` before and after each call, in place of any earlier hook.
    pub fn hook(&self, hook: impl Fn(Moment, &Call) -> Verdict + Send + Sync + 'static) {
        self.hook.set(hook);
    }
}

impl Cloud {
    fn answer(&mut self, call: &mut Call, effect: Option<Effect>) -> Reply {
        call.outcome = Outcome::Unserved;
        let mut result = match &effect {
            Some(Effect::Hang) => return Reply::Hang,
            Some(Effect::HangUp) => return Reply::Lost,
            Some(Effect::Refuse(error)) => Err(error(call)),
            Some(Effect::Reply(body)) => Ok(body.clone()),
            _ => self.serve(call, matches!(effect, Some(Effect::Stale))),
        };
        let replayed = std::mem::take(&mut self.region(&call.account, &call.region).replayed);
        call.outcome = match &result {
            Ok(_) if replayed => Outcome::Replayed,
            Ok(_) => Outcome::Ok,
            Err(error) => Outcome::Error(error.code.clone()),
        };
        match (effect, &mut result) {
            (Some(Effect::LoseReply), _) => {
                call.reply_lost = true;
                return Reply::Lost;
            }
            (Some(Effect::Rewrite(edit)), Ok(body)) => edit(body),
            _ => {}
        }
        Reply::Response(match result {
            Ok(body) => wire::encode(call, &body),
            Err(error) => wire::encode_error(call.service, &error),
        })
    }

    fn serve(&mut self, call: &Call, stale: bool) -> Result {
        let now = self.now();
        self.identities.authenticate(call, now)?;
        let (operation, request) = (call.operation.as_str(), &call.request);
        let serve = match call.service {
            Service::Sts => return self.identities.serve(call, now, self.settings.session_lasts),
            Service::Eks if stale => eks::describe_stale,
            Service::Eks => eks::serve,
            Service::Ec2 => ec2::serve,
            Service::Ssm => ssm::serve,
            Service::CloudFormation => cloudformation::serve,
            Service::AutoScaling => autoscaling::serve,
        };
        serve(self.region(&call.account, &call.region), operation, request)
    }
}
