//! What a first installation meets in a company's account and network.

use paddock_dev::harness::Relay;

use crate::support::*;

fn plan(w: &World, env: &[(&str, &str)]) -> Ran {
    let mut command = w.command("paddock");
    run_with_input(command.args(["plan", "-"]).envs(env.iter().copied()), node_group("workers", "").to_string())
}

fn controller(w: &World, env: &[(&str, &str)]) -> Controller {
    let mut launch = w.launch(&w.plane.admin_kubeconfig(&w.namespace).unwrap());
    launch.env.extend(env.iter().map(|(name, value)| ((*name).into(), (*value).into())));
    launch.start().unwrap()
}

#[test]
fn a_wrong_irsa_trust_policy_is_a_steady_denial_that_names_it() {
    let w = World::idle();
    let role = format!("arn:aws:iam::{ACCOUNT}:role/paddock");
    let token = w.scratch.write("token", "a-token").unwrap();
    let mut launch = w.launch(w.proxy.kubeconfig());
    launch.env.retain(|(name, _)| !name.contains("ACCESS_KEY"));
    launch.env.push(("AWS_ROLE_ARN".into(), role.clone()));
    launch.env.push(("AWS_WEB_IDENTITY_TOKEN_FILE".into(), token.display().to_string()));
    let _controller = launch.start().unwrap();

    w.create("workers", "");
    let denied = w.wait_reason("workers", "AccessDenied");
    assert_contains(message(&denied), &["sts:AssumeRoleWithWebIdentity", "trust policy", "AWS_ROLE_ARN"]);
    w.wait_calls("AssumeRoleWithWebIdentity", w.aws.count("AssumeRoleWithWebIdentity") + 3);
    assert_eq!(w.get("workers")["metadata"]["resourceVersion"], denied["metadata"]["resourceVersion"]);

    w.aws.allow_assume_role(&role, None);
    w.wait_synced("workers");
}

#[test]
fn kubernetes_is_reached_through_a_proxy_unless_it_is_exempt() {
    let w = World::idle();
    let (proxy, tunnels) = Relay::tunnel().unwrap();
    let url = format!("http://{}", proxy.address);
    let mut kubeconfig = std::fs::read_to_string(w.plane.admin_kubeconfig(&w.namespace).unwrap()).unwrap().value();
    kubeconfig["clusters"][0]["cluster"]["proxy-url"] = url.as_str().into();
    let kubeconfig = w.scratch.write("proxied", kubeconfig.to_string()).unwrap();
    for (env, is_proxied) in [
        (vec![("HTTPS_PROXY", url.as_str())], true),
        (vec![("https_proxy", &proxy.address)], true),
        (vec![("KUBECONFIG", kubeconfig.to_str().unwrap())], true),
        (vec![("HTTPS_PROXY", &url), ("NO_PROXY", "example.org,127.0.0.0/8")], false),
    ] {
        assert_contains(plan(&w, &env).exits(1), &["workers"]);
        assert_eq!(!std::mem::take(&mut *tunnels.lock()).is_empty(), is_proxied, "{env:?}");
    }
    let ran = plan(&w, &[("HTTPS_PROXY", &format!("ftp://me:hunter2@{}", proxy.address))]);
    assert!(ran.code == Some(2) && ran.stderr.contains("HTTPS_PROXY") && !ran.stderr.contains("hunter2"), "{ran:?}");

    let _controller = controller(&w, &[("HTTPS_PROXY", &url)]);
    w.settled("workers", "");
    assert!(!tunnels.lock().is_empty());
}

#[test]
fn an_endpoint_with_a_private_certificate_is_trusted_by_the_ca_bundle() {
    let w = World::idle();
    let server = w.aws.serve().unwrap();
    let (front, certificate) = Relay::tls(&server.url).unwrap();
    let url = format!("https://{}", front.address);
    let endpoint = ("AWS_ENDPOINT_URL", url.as_str());
    let write = |name: &str, text: &str| w.scratch.write(name, text).unwrap().display().to_string();
    let bundle = write("bundle.pem", &certificate);
    let profile = write("profile", &format!("[default]\nca_bundle = {bundle}\n"));

    assert_contains(plan(&w, &[endpoint]).exits(2), &["certificate"]);
    plan(&w, &[endpoint, ("AWS_CA_BUNDLE", &bundle)]).exits(1);
    plan(&w, &[endpoint, ("AWS_CONFIG_FILE", &profile)]).exits(1);
    let broken = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    for path in [write("empty.pem", ""), write("broken.pem", broken), format!("{bundle}.missing")] {
        let ran = plan(&w, &[endpoint, ("AWS_CA_BUNDLE", &path)]);
        ran.exits(2);
        assert_contains(&ran.stderr, &["AWS_CA_BUNDLE", &path]);
    }

    // The launch template goes through the client for EC2, which is Paddock's own.
    let _controller = controller(&w, &[endpoint, ("AWS_CA_BUNDLE", &bundle)]);
    w.settled("workers", "forProvider: {launchTemplate: {data: {userData: echo}}}");
}
