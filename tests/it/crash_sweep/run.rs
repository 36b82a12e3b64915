//! One run of a story, and what must hold of it whether or not it was disturbed.

use super::{
    stories::{FORMER, NAME, Story},
    trap::{self, Mishap, Point, Seen, Write},
};
use crate::support::*;

/// Someone else's group and template, named so that they could be mistaken for ours.
const BYSTANDER: &str = "workers-0a1b2";

pub struct Run {
    pub writes: Vec<Write>,
    /// Whether the run got to its point.
    pub struck: bool,
    /// AWS and the object's conditions, without what differs from one world to the next.
    pub end: Value,
}

pub fn run(story: &Story, point: Option<&Point>) -> Run {
    let w = arrange(story);
    let history_before = w.aws.history().len();
    let seen = trap::set(&w, story, point);
    let writes_before = w.aws.writes().len();
    (story.when)(&w);

    let mishap = point.map(|point| point.mishap);
    let (mut restarted, mut abandoned) = (false, false);
    let mut recover = || {
        if !restarted && mishap != Some(Mishap::LoseReply) && seen.lock().struck {
            abandoned = mishap == Some(Mishap::KillAfterAndDelete);
            if abandoned {
                w.delete(NAME);
            }
            if mishap == Some(Mishap::KillAfterAndLoseStatus) {
                [NAME, FORMER].iter().filter(|name| w.find(name).is_some()).for_each(|name| _ = w.wipe_status(name));
            }
            w.run();
            restarted = true;
        }
    };
    settle(&w, story, &mut recover);
    let writes = seen.lock().writes.clone();
    // A kill that came too late to be recovered from counts as a point not reached.
    let struck = restarted || (mishap == Some(Mishap::LoseReply) && seen.lock().struck);
    check_writes(&w, &seen.lock());
    if story.former.is_some() {
        w.aws.writes()[writes_before..].iter().for_each(|call| assert_eq!(call.operation, "TagResource"));
    }

    // From here on nothing strikes, and a fresh controller must find nothing to do.
    w.controller().kill();
    trap::set(&w, story, None);
    w.run();
    let end = end_state(&w);
    if w.find(NAME).is_some() {
        w.assert_quiet_for(2);
    } else {
        assert_eq!(w.aws.groups(), [format!("{CLUSTER}:{BYSTANDER}")], "a group was left behind");
        assert_eq!(w.aws.templates().len(), 1, "a template was left behind");
    }
    if story.has_pods {
        assert_eq!(w.cluster().lost_pods(), [""; 0]);
        assert!(w.cluster().fewest_ready(WEB) >= 2, "the budget was broken");
        w.assert_no_marks();
    }
    let history = w.aws.history().split_off(history_before);
    if abandoned {
        let rolls = history.iter().filter(|event| event.change == Change::RollStarted).count();
        assert!(rolls <= story.then.matches("RollStarted").count(), "nodes were rolled unasked");
    } else {
        assert_eq!(history.iter().map(told).collect::<Vec<_>>().join(", "), story.then);
    }
    Run { writes, struck, end }
}

fn arrange(story: &Story) -> World {
    let w = World::setup().flag("--poll-interval", "100ms").flag("--time-scale", "240").start();
    story.has_pods.then(|| w.cluster());
    w.aws.add_template(BYSTANDER, "KeyName: theirs");
    w.aws.hook(trap::pace(w.aws.clone()));
    w.controller().wait_until_ready().unwrap();
    if let Some(spec) = story.given {
        let (name, mut spec) = (if story.former.is_some() { FORMER } else { NAME }, spec.value());
        merge(&mut spec, &json!({"forProvider": {"nodeGroupName": story.former.map(|_| NAME)}}));
        w.settled(name, spec);
        w.aws.autoscale(NAME, 3);
        w.wait_for(name, |it| it["status"]["atProvider"]["scalingConfig"]["desiredSize"] == 3);
        w.wait_polls(2);
        story.former.iter().for_each(|prepare| prepare(&w));
    }
    if story.has_pods {
        w.cluster().wait_for_nodes();
        w.deploy(WEB, 3, "");
        w.set_budget(WEB, 2);
    }
    w.aws.add_group(BYSTANDER, "tags: {paddock.dev/owner: other/team/workers}");
    story.has_pods.then(|| w.cluster().wait_for_nodes());
    w
}

/// Waits until the object is gone or synced, and a few more polls have brought no write.
fn settle(w: &World, story: &Story, recover: &mut impl FnMut()) {
    let activity = || (w.aws.writes().len(), w.proxy.writes().len());
    let mut since = None;
    w.wait_until("the story to end", || {
        recover();
        let object = w.find(NAME);
        story.meanwhile.zip(object.as_ref()).into_iter().for_each(|(act, object)| act(w, object));
        let has_former = story.former.is_some() && w.find(FORMER).is_some();
        let done = !has_former
            && object.as_ref().is_none_or(|it| {
                let has_ended = is_current(it) && is_true(it, "Ready") && reason(it) == story.ends;
                has_ended && it["metadata"]["deletionTimestamp"].is_null() && !remembers_a_removed_tag(it)
            });
        let (writes, polls) = (activity(), w.aws.count("DescribeNodegroup"));
        match since {
            Some((before, first_poll)) if done && before == writes => object.is_none() || polls >= first_poll + 3,
            _ => {
                since = Some((writes, polls));
                false
            }
        }
    });
}

/// Paddock forgets the key only once a read can no longer lag, which may be later than the last few polls.
fn remembers_a_removed_tag(object: &Value) -> bool {
    let status = &object["status"];
    status["memory"]["applied"]["tags"].items().iter().any(|key| status["atProvider"]["tags"][key.text()].is_null())
}

fn check_writes(w: &World, seen: &Seen) {
    let their_template = w.aws.template(BYSTANDER).id;
    for call in w.aws.writes() {
        assert!(!call.target.contains(BYSTANDER) && call.target != their_template, "not ours: {call}");
    }
    seen.objects.iter().for_each(check_status);
    for object in &seen.objects_at_creates {
        let is_held = !object["metadata"]["finalizers"].items().is_empty();
        assert!(is_held && object["status"]["identity"].is_object(), "a create went out unrecorded: {object:#}");
    }
}

/// A successor's suffix may differ between worlds.
fn role_of(id: &str) -> &'static str {
    match id.split_once(':').map_or(id, |(_, name)| name) {
        NAME => NAME,
        BYSTANDER => "bystander",
        _ => "successor",
    }
}

fn told(event: &paddock_dev::sim::Event) -> String {
    match &event.change {
        Change::Status(status) => format!("{} {status}", role_of(&event.group)),
        change => format!("{} {change:?}", role_of(&event.group)),
    }
}

fn end_state(w: &World) -> Value {
    let without_namespace = |value: &Value| value.to_string().replace(&w.namespace, "NS").value();
    let mut end = json!({"groups": w.aws.groups().len(), "templates": w.aws.templates().len()});
    for id in w.aws.groups() {
        let mut group = w.aws.group(&id);
        let unique = "{nodegroupName: ~, nodegroupArn: ~, createdAt: ~, modifiedAt: ~, resources: ~, \
                      launchTemplate: {id: ~, name: ~}}";
        merge(&mut group, &unique.value());
        group["subnets"] = json!(group["subnets"].sorted());
        if let Some(tag) = group["tags"].get_mut("paddock.dev/launch-template") {
            *tag = json!(tag.text().split('/').next());
        }
        let mut tags = w.aws.scaling_group_tags(&id);
        tags.remove("eks:nodegroup-name");
        // The first word counts the tag's writes.
        tags.entry("paddock.dev/drain".into()).and_modify(|(value, _)| drop(value.drain(..value.find(' ').unwrap())));
        group["scalingGroupTags"] = json!(tags);
        end[role_of(&id)] = without_namespace(&group);
    }
    for template in w.aws.templates().iter().filter(|it| it.name != BYSTANDER) {
        let versions: Vec<_> = template.versions.iter().map(|(number, it)| json!([number, it.data])).collect();
        end["template"] = without_namespace(&json!({"tags": template.tags, "versions": versions}));
    }
    if let Some(object) = w.find(NAME) {
        let status = &object["status"];
        end["object"] = json!({
            "finalizers": object["metadata"]["finalizers"],
            "group": role_of(status["externalName"].text()),
            "reasons": status["conditions"].items().iter().map(|it| &it["reason"]).collect::<Vec<_>>(),
            "applied": status["memory"]["applied"],
        });
    }
    end
}
