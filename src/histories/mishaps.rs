//! Crashes, and requests and replies that are lost.

use paddock_dev::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    CrashBefore,
    CrashAfter,
    ReplyLost,
    /// Nothing else gets through in that pass, so no retry learns what happened.
    ReplyLostInOutage,
    RequestLost,
}

impl Mishap {
    pub const ALL: [Self; 5] =
        [Self::CrashBefore, Self::CrashAfter, Self::ReplyLost, Self::ReplyLostInOutage, Self::RequestLost];

    pub fn is_crash(self) -> bool {
        matches!(self, Self::CrashBefore | Self::CrashAfter)
    }

    pub fn counts_as(self) -> &'static str {
        if self.is_crash() { "crashes" } else { "lost requests and replies" }
    }
}

/// The controller's connection to AWS and Kubernetes.
#[derive(Default)]
pub struct Wire {
    /// After so many more writes, the next meets the mishap.
    pub trap: Option<(u8, Mishap)>,
    /// The mishap of the write that is under way, which may last for the rest of the pass.
    sprung: Option<Mishap>,
    /// A crashed controller runs on to the end of its pass, but nothing of it gets out.
    pub is_cut_off: bool,
}

impl Wire {
    /// The mishap that befalls a write at this moment.
    pub fn strike(&mut self, moment: Moment) -> Option<Mishap> {
        use Mishap::*;
        if moment == Moment::Before {
            self.sprung = self.trap.take_if(|(skip, _)| *skip == 0).map(|(_, mishap)| mishap);
            self.trap.iter_mut().for_each(|(skip, _)| *skip -= 1);
        }
        let is_due = |mishap: &Mishap| matches!(mishap, CrashBefore | RequestLost) == (moment == Moment::Before);
        let mishap = self.sprung.filter(is_due)?;
        self.is_cut_off = mishap != ReplyLost;
        Some(mishap)
    }

    /// True if the controller has crashed in the pass.
    pub fn end_pass(&mut self) -> bool {
        self.is_cut_off = false;
        self.sprung.take().is_some_and(Mishap::is_crash)
    }
}
