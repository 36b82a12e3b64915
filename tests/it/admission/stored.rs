//! A rule that comes with an upgrade must not trap an object that is already stored.

use super::cases;
use crate::generated::definitions;
use crate::support::*;

#[test]
fn no_rule_blocks_the_status_or_the_finalizer_of_an_object_that_is_older_than_it() {
    let w = World::setup().private_plane().idle();
    let strict = definitions().remove(0);
    let mut lax = strict.clone();
    drop_rules(&mut lax);
    let cases = cases::all();
    let mut objects: Vec<_> = cases.iter().map(|case| case.with(&case.refused)).collect();
    objects.retain(|object| object["kind"] == "NodeGroup");
    let probe = objects[0].clone();

    w.apply(&lax);
    // While it changes schemas, the API server may answer 503.
    w.wait_until("the rules to be gone", || w.kube.dry_run(&probe).is_ok());
    let mut names = Vec::new();
    // What the schema itself refuses was never stored.
    for (index, mut object) in objects.into_iter().enumerate() {
        object["metadata"] = json!({"name": format!("old-{index}"), "finalizers": ["eks.paddock.dev/node-group"]});
        names.extend(w.kube.apply(&object).is_ok().then(|| format!("old-{index}")));
    }
    assert!(names.len() > 200, "{}", names.len());

    w.apply(&strict);
    w.wait_until("the rules to be back", || w.kube.dry_run(&probe).is_err_and(|error| error.status == 422));
    for name in &names {
        w.patch_status(name, "observedGeneration: 1");
        w.patch(name, "metadata: {finalizers: null}");
    }
}

fn drop_rules(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.remove("x-kubernetes-validations");
            fields.values_mut().for_each(drop_rules);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_rules),
        _ => {}
    }
}
