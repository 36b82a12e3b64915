//! A move out of the real OpenTofu and its AWS provider, step by step as `docs/terraform.md` has it. moto plays IAM.

use std::fs;
use std::path::{Path, PathBuf};

use paddock_dev::harness::{Moto, package};

use super::*;

const TOFU: &str = "opentofu=1.11.5";
const PROVIDER: &str = "terraform-provider-aws=6.46.0";

struct Tofu<'a> {
    w: &'a World,
    folder: PathBuf,
}

impl<'a> Tofu<'a> {
    fn init(w: &'a World, iam: &Moto) -> Self {
        let tofu = Self { w, folder: w.scratch.path().join("infrastructure") };
        let plugins = package(PROVIDER).unwrap().join("plugins");
        let host = plugins.read_dir().unwrap().next().unwrap().unwrap().file_name();
        let source = json!({"terraform": {"required_providers": {"aws": {"source": format!("{}/hashicorp/aws", host.display())}}}});
        for module in ["", "eks", "eks/pool"] {
            let (from, to) = (repository().join("tests/it/converting/opentofu").join(module), tofu.folder.join(module));
            fs::create_dir_all(&to).unwrap();
            fs::copy(from.join("main.tf"), to.join("main.tf")).unwrap();
            fs::write(to.join("versions.tf.json"), source.to_string()).unwrap();
        }
        let provider = json!({"endpoints": {"iam": iam.url}, "default_tags": {"tags": {"env": "prod"}}});
        tofu.write("provider.tf.json", &json!({"provider": {"aws": provider}}).to_string());
        tofu.run(&["init", "-plugin-dir", plugins.to_str().unwrap()]);
        tofu
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.join(name), text).unwrap();
    }

    #[track_caller]
    fn run(&self, args: &[&str]) -> String {
        let mut command = clean_command(package(TOFU).unwrap().join("bin/tofu"), self.w.scratch.path());
        command
            .current_dir(&self.folder)
            .envs(self.w.environment(Path::new("/dev/null")))
            .env("CHECKPOINT_DISABLE", "1");
        run_with_input(command.args(args), "").exits(0).to_owned()
    }

    /// The plan as JSON, and how many resources get each action.
    fn plan(&self, variables: &[&str]) -> (String, Vec<String>) {
        self.run(&[&["plan", "-out=saved"], variables].concat());
        let plan = self.run(&["show", "-json", "saved"]);
        let changes: Value = serde_json::from_str(&plan).unwrap();
        let actions = changes["resource_changes"].items().iter().map(|it| it["change"]["actions"].texts().join("+"));
        let mut actions: Vec<_> = actions.filter(|action| action != "no-op").collect();
        actions.sort();
        (plan, actions)
    }
}

#[test]
#[ignore = "installs OpenTofu and its AWS provider, about 1 GB"]
fn paddock_writes_only_tags_and_opentofu_then_destroys_nothing() {
    let (w, iam) = (World::idle(), Moto::start_as(ACCOUNT).unwrap());
    let tofu = Tofu::init(&w, &iam);
    tofu.run(&["apply", "-auto-approve"]);
    let groups = w.aws.groups();
    assert_eq!(groups.len(), 4);

    let state = fs::read_to_string(tofu.folder.join("terraform.tfstate")).unwrap();
    let converted = convert(&state, &[]);
    let manifests = converted.exits(0);
    let (plan, actions) = tofu.plan(&[]);
    assert!(actions.is_empty(), "{actions:?}");
    for json in [&state, &tofu.run(&["show", "-json"]), &plan] {
        let ran = convert(json, &[]);
        assert_eq!(ran.exits(0), manifests);
        assert!(json.contains("hunter2") && !ran.stdout.contains("hunter2") && !ran.stderr.contains("hunter2"));
        compare(&state, json, &[]).exits(0);
    }
    compare(&state, manifests, &[]).exits(0);
    let (plan, _) = tofu.plan(&["-var=counted=1", r#"-var=pools=["general","new"]"#]);
    assert_contains(compare(&state, &plan, &[]).exits(1), &["0 changed, 1 added, 2 removed, 2 unchanged"]);

    // What the state records and nobody wrote moves on.
    let general = groups.iter().find(|id| id.contains("general")).unwrap();
    w.aws.autoscale(general, 7);
    w.aws.add_template_version(w.aws.group(general)["launchTemplate"]["id"].text(), "{KeyName: hunter2}");
    let file = w.scratch.write("nodegroups.yaml", manifests).unwrap();
    let planned = w.paddock(&["plan", file.to_str().unwrap(), "--installation-id", "test"]);
    assert_contains(planned.exits(1), &["Plan: 4 to adopt"]);

    w.aws.take_calls();
    w.apply(manifests);
    w.run();
    manifests.documents().iter().for_each(|object| drop(w.wait_synced(object["metadata"]["name"].text())));
    w.assert_quiet();
    assert_eq!(w.aws.written(), ["TagResource"; 4]);

    assert_eq!(tofu.plan(&[]).1, ["update"; 4], "without ignore_tags, an apply would remove the owner tag");
    let guide = fs::read_to_string(repository().join("docs/terraform.md")).unwrap();
    let ignore_tags = guide.split("```").find_map(|block| block.strip_prefix("hcl")).unwrap();
    tofu.write("override.tf", ignore_tags);
    assert!(tofu.plan(&[]).1.is_empty());

    let gone = ["-var=counted=0", "-var=pools=[]"];
    assert_eq!(tofu.plan(&gone).1, ["delete"; 10], "without the blocks, it would destroy them");
    tofu.write("let-go.tf", convert(&state, &["--let-go"]).exits(0));
    let (plan, actions) = tofu.plan(&gone);
    assert_eq!(actions, ["forget"; 10]);
    compare(&state, &plan, &["--fail-on", "roll,remove,replace,delete"]).exits(0);
    tofu.run(&["apply", "saved"]);
    assert!(tofu.plan(&gone).1.is_empty());
    assert_eq!(tofu.run(&["state", "list"]), "aws_iam_role.shared\n");

    // The commands do the same, from the same state.
    tofu.write("terraform.tfstate", &state);
    tofu.write("let-go.tf", "");
    for line in converted.stderr.lines().filter_map(|line| Some(line.split_once("blocks: terraform ")?.1)) {
        tofu.run(&shlex::split(line).unwrap().iter().map(String::as_str).collect::<Vec<_>>());
    }
    assert!(tofu.plan(&gone).1.is_empty());

    w.assert_quiet();
    assert_eq!((w.aws.written(), w.aws.groups()), (vec!["TagResource".to_owned(); 4], groups.clone()));
    assert_eq!((w.aws.nodes(general), w.aws.templates().len()), (7, 2));
    assert_eq!(iam.query("iam", "Action=ListRoles").matches("<RoleName>").count(), 3);
    // OpenTofu's own calls are not Paddock's to be allowed.
    w.aws.take_calls();
}
