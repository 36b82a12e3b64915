//! moto, another project's imitation of AWS: a second opinion on what Paddock sends and reads.

use std::{net::TcpStream, path::Path};

use anyhow::{Context, Result, ensure};
use kube::{Client, Config};
use serde_json::{Value, json};

use super::{Process, Scratch, clean_command, free_port, poll, python_with};
use crate::{block_on, sim::REGION};

const PACKAGE: &str = "moto[server]==5.2.7";

/// A moto server on loopback. Its methods act in [`REGION`], and panic if moto refuses.
pub struct Moto {
    pub url: String,
    /// Used as a plain HTTP client.
    client: Client,
    _process: Process,
    _scratch: Scratch,
}

impl Moto {
    pub const ACCOUNT: &str = "123456789012";

    pub fn start() -> Result<Self> {
        Self::start_as(Self::ACCOUNT)
    }

    pub fn start_as(account: &str) -> Result<Self> {
        let (scratch, port) = (Scratch::new()?, free_port()?);
        let mut process = spawn(scratch.path(), port, account)?;
        let listening = || TcpStream::connect(("127.0.0.1", port)).is_ok();
        let started = poll(|| listening().then_some(true).or_else(|| process.exit_status().map(|_| false)));
        ensure!(started == Some(true), "moto did not start:\n{}", process.log_tail(20));
        let url = format!("http://127.0.0.1:{port}");
        let config = Config::new(url.parse()?);
        let client = block_on(async move { Client::try_from(config) })?;
        Ok(Self { url, client, _process: process, _scratch: scratch })
    }

    /// A call to a service that takes a form, such as `Action=CreateVpc&CidrBlock=10.0.0.0/16`. Gives the XML.
    #[track_caller]
    pub fn query(&self, service: &str, form: &str) -> String {
        let (status, body) =
            self.send(service, "POST", "/", &[("content-type", "application/x-www-form-urlencoded")], form.into());
        assert_eq!(status, 200, "{form}: {body}");
        body
    }

    /// The text of the first `element` in the reply to [`Moto::query`].
    #[track_caller]
    pub fn ask(&self, service: &str, form: &str, element: &str) -> String {
        let reply = self.query(service, form);
        let text = reply.split_once(&format!("<{element}>")).and_then(|(_, rest)| rest.split_once('<'));
        text.with_context(|| format!("no {element} in {reply}")).unwrap().0.into()
    }

    /// A call to EKS. `None` is "not found".
    #[track_caller]
    pub fn eks(&self, method: &str, path: &str, request: &Value) -> Option<Value> {
        let request = if request.is_null() { String::new() } else { request.to_string() };
        let (status, body) = self.send("eks", method, path, &[("content-type", "application/json")], request);
        assert!(matches!(status, 200 | 404), "{method} {path}: {body}");
        (status == 200).then(|| serde_json::from_str(&body).unwrap())
    }

    #[track_caller]
    pub fn put_parameter(&self, name: &str, kind: &str, value: &str) {
        let request = json!({"Name": name, "Type": kind, "Value": value}).to_string();
        let headers = [("content-type", "application/x-amz-json-1.1"), ("x-amz-target", "AmazonSSM.PutParameter")];
        let (status, body) = self.send("ssm", "POST", "/", &headers, request);
        assert_eq!(status, 200, "{name}: {body}");
    }

    /// A new VPC with one subnet for each of `tiers`, which is its tag `tier`. Gives their IDs.
    pub fn add_network<const N: usize>(&self, tiers: [&str; N]) -> (String, [String; N]) {
        let vpc = self.ask("ec2", "Action=CreateVpc&CidrBlock=10.0.0.0/16", "vpcId");
        let subnets = std::array::from_fn(|index| {
            let tags = "TagSpecification.1.ResourceType=subnet&TagSpecification.1.Tag.1.Key=tier";
            let tags = format!("{tags}&TagSpecification.1.Tag.1.Value={}", tiers[index]);
            self.ask("ec2", &format!("Action=CreateSubnet&VpcId={vpc}&CidrBlock=10.0.{index}.0/24&{tags}"), "subnetId")
        });
        (vpc, subnets)
    }

    /// From now on moto verifies every signature. Gives the ID and the secret of an administrator's key.
    pub fn demand_signatures(&self) -> (String, String) {
        let policy = r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}"#;
        self.query("iam", "Action=CreateUser&UserName=admin");
        self.query("iam", &format!("Action=PutUserPolicy&UserName=admin&PolicyName=all&PolicyDocument={policy}"));
        let key = self.query("iam", "Action=CreateAccessKey&UserName=admin");
        let part = |name: &str| key.split(&format!("{name}>")).nth(1).unwrap().trim_end_matches("</").to_owned();
        assert_eq!(
            self.send("iam", "POST", "/moto-api/reset-auth", &[("content-type", "text/plain")], "0".into()).0,
            200
        );
        (part("AccessKeyId"), part("SecretAccessKey"))
    }

    #[track_caller]
    fn send(&self, service: &str, method: &str, path: &str, headers: &[(&str, &str)], body: String) -> (u16, String) {
        // moto finds the service and the region in the signature's scope.
        let scope = format!("AWS4-HMAC-SHA256 Credential=dummy/20250101/{REGION}/{service}/aws4_request, Signature=0");
        let request = http::Request::builder().method(method).uri(path);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let request = request.header("authorization", scope).body(body.into_bytes().into());
        let client = self.client.clone();
        let reply = block_on(async move {
            let (parts, body) = client.send(request?).await?.into_parts();
            anyhow::Ok((parts.status.as_u16(), String::from_utf8(body.collect_bytes().await?.to_vec())?))
        });
        reply.unwrap()
    }
}

fn spawn(folder: &Path, port: u16, account: &str) -> Result<Process> {
    let mut command = clean_command(python_with(&[PACKAGE])?.join("moto_server"), folder);
    command.args(["--host", "127.0.0.1", "--port", &port.to_string()]).env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false");
    command.env("MOTO_ACCOUNT_ID", account);
    Process::spawn(&mut command, &folder.join("moto.log"))
}
