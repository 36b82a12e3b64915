//! Lies in wait on the controller's ways to AWS and to Kubernetes, lists its writes and strikes at one.

use std::{collections::HashMap, fmt, sync::Arc};

use paddock_dev::harness::ProxiedRequest;
use parking_lot::Mutex;

use super::stories::{NAME, Story};
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    KillBefore,
    KillAfter,
    /// The object is deleted before the controller is back.
    KillAfterAndDelete,
    /// The object loses its status before the controller is back.
    KillAfterAndLoseStatus,
    /// Of the write and of its first repeats, so that a client's own retries do not hide the loss.
    LoseReply,
}

impl Mishap {
    pub const ALL: [Self; 5] =
        [Self::KillBefore, Self::KillAfter, Self::KillAfterAndDelete, Self::KillAfterAndLoseStatus, Self::LoseReply];
}

const REPEATS_LOST: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub to_aws: bool,
    kind: String,
    /// Its place among the writes of its kind, from 1.
    nth: usize,
}

#[derive(Clone)]
pub struct Point {
    pub write: Write,
    pub mishap: Mishap,
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {} #{}", self.mishap, self.write.kind, self.write.nth)
    }
}

#[derive(Default)]
pub struct Seen {
    pub writes: Vec<Write>,
    pub struck: bool,
    /// The object after each write to it.
    pub objects: Vec<Value>,
    /// The object just before each create in AWS.
    pub objects_at_creates: Vec<Value>,
    /// The body of the write at the point, from its arrival on.
    marked: Option<Value>,
    repeats_lost: usize,
}

struct Trap {
    point: Option<Point>,
    controller: Controller,
    kube: Kube,
    seen: Arc<Mutex<Seen>>,
}

/// Ends each transition once it has been described twice, so that every run sees the same states.
pub fn pace(aws: Sim) -> impl Fn(Moment, &Call) -> Verdict + Send + Sync {
    aws.configure(|settings| settings.transitions_take(std::time::Duration::from_secs(3600)));
    let looks = Mutex::new(HashMap::<String, usize>::new());
    move |moment, call| {
        if moment == Moment::After {
            let mut looks = looks.lock();
            let looks = looks.entry(call.target.clone()).or_default();
            *looks = if call.is_write() { 0 } else { *looks + usize::from(call.operation == "DescribeNodegroup") };
            if *looks >= 2 {
                aws.finish(&call.target);
            }
        }
        Verdict::Proceed
    }
}

pub fn set(w: &World, story: &Story, point: Option<&Point>) -> Arc<Mutex<Seen>> {
    let seen = Arc::<Mutex<Seen>>::default();
    let (controller, kube) = (w.controller().clone(), w.kube.clone());
    let trap = Arc::new(Trap { point: point.cloned(), controller, kube, seen: seen.clone() });
    let (aws_trap, pace) = (trap.clone(), pace(w.aws.clone()));
    w.aws.hook(move |moment, call| {
        pace(moment, call);
        aws_trap.on_aws(moment, call)
    });
    if story.has_pods {
        let trap = trap.clone();
        w.cluster().proxy.hook(move |moment, request| trap.on_cluster(moment, request));
    }
    w.proxy.hook(move |moment, request| trap.on_kubernetes(moment, request));
    seen
}

impl Trap {
    fn object(&self) -> Option<Value> {
        self.kube.get(NAME).ok().flatten()
    }

    fn on_aws(&self, moment: Moment, call: &Call) -> Verdict {
        if !call.is_write() {
            return Verdict::Proceed;
        }
        if moment == Moment::Before && ["CreateNodegroup", "CreateLaunchTemplate"].contains(&&*call.operation) {
            let object = self.object().unwrap_or_default();
            self.seen.lock().objects_at_creates.push(object);
        }
        self.on_write(moment, true, &call.operation, &call.request)
    }

    fn on_kubernetes(&self, moment: Moment, request: &ProxiedRequest) -> Verdict {
        if !request.is_write() {
            return Verdict::Proceed;
        }
        let kind = ["events", "status"].into_iter().find(|it| request.is_about(it)).unwrap_or("finalizer");
        if moment == Moment::After && kind != "events" {
            let object = self.object();
            self.seen.lock().objects.extend(object);
        }
        self.on_write(moment, false, kind, &request.body)
    }

    fn on_cluster(&self, moment: Moment, request: &ProxiedRequest) -> Verdict {
        let kind = if request.is_about("eviction") { "eviction" } else { "node" };
        if request.is_write() { self.on_write(moment, false, kind, &request.body) } else { Verdict::Proceed }
    }

    fn on_write(&self, moment: Moment, to_aws: bool, kind: &str, body: &Value) -> Verdict {
        let mut seen = self.seen.lock();
        if moment == Moment::Before {
            let nth = 1 + seen.writes.iter().filter(|write| write.kind == kind).count();
            let write = Write { to_aws, kind: kind.into(), nth };
            if self.point.as_ref().is_some_and(|point| point.write == write) {
                seen.marked = Some(body.clone());
            }
            seen.writes.push(write);
        }
        let Some(point) = self.point.as_ref().filter(|it| it.write.kind == kind && seen.marked.as_ref() == Some(body))
        else {
            return Verdict::Proceed;
        };
        match (point.mishap, moment) {
            (Mishap::LoseReply, Moment::After) if seen.repeats_lost < REPEATS_LOST => {
                seen.repeats_lost += usize::from(seen.struck);
            }
            (Mishap::KillBefore, Moment::Before)
            | (Mishap::KillAfter | Mishap::KillAfterAndDelete | Mishap::KillAfterAndLoseStatus, Moment::After) => {
                self.controller.kill();
                seen.marked = None;
            }
            _ => return Verdict::Proceed,
        }
        seen.struck = true;
        Verdict::HangUp
    }
}
