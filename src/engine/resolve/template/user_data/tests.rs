use std::io::Write;
use std::process::{Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};

use super::{Findings, Joining, UserData};
use crate::model::ami::Family;

const WINDOWS: &str = "WindowsServer2022Core";
const NODE_CONFIG: &str = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n";
const QUOTED_NODE_CONFIG: &str = "\"apiVersion\": \"node.eks.aws/v1alpha1\"\n\"kind\": \"NodeConfig\"\n";

/// The text for EC2, and each fault (`!`) and warning (`?`) with its message.
fn read(data: Json, family: &str) -> (String, Vec<String>) {
    let joining = Joining {
        name: "prod".into(),
        endpoint: "https://api".into(),
        certificate_authority: "Q0E=".into(),
        service_cidr: "172.20.0.0/16".into(),
    };
    let joining = Some(&joining).filter(|_| data["joinCluster"] == true);
    let (data, mut findings) = (serde_json::from_value(data).unwrap(), Findings::default());
    let text = match UserData::new(&data, Family::parse(family), joining) {
        Ok(user_data) => user_data.wrapped(&mut findings).unwrap_or_default(),
        Err(problem) => return (String::new(), vec![format!("!{}", problem.message)]),
    };
    let marked = findings.faults.iter().map(|it| ('!', it)).chain(findings.warnings.iter().map(|it| ('?', it)));
    (text, marked.map(|(mark, problem)| format!("{mark}{}", problem.message)).collect())
}

#[track_caller]
fn wrapped(data: Json, family: &str) -> String {
    let (text, found) = read(data, family);
    assert_eq!(found, [""; 0]);
    text
}

/// A document whose one part begins at line 5.
fn mime(part: &str) -> String {
    format!("MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n--b\n{part}\n--b--\n")
}

/// For each document, its parts' types and bytes, as cloud-init gets them from Python's `email`.
fn as_cloud_init_reads(documents: &[String]) -> Vec<Vec<(String, Vec<u8>)>> {
    const READER: &str = "
import base64, email, json, sys
def content(part):
    raw = part.get_payload(decode=True)
    text = raw.decode(part.get_content_charset() or 'utf-8', 'surrogateescape')
    return base64.b64encode(text.encode('utf-8', 'surrogateescape')).decode()
messages = [email.message_from_string(text) for text in json.load(sys.stdin.buffer)]
print(json.dumps([[(p.get_content_type(), content(p)) for p in m.walk() if not p.is_multipart()] for m in messages]))";
    let mut python = Command::new("python3");
    let mut python = python.args(["-I", "-c", READER]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    python.stdin.take().unwrap().write_all(json!(documents).to_string().as_bytes()).unwrap();
    let read: Vec<Vec<(String, String)>> = serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap();
    let decoded = |(kind, content): (String, String)| (kind, STANDARD.decode(content).unwrap());
    read.into_iter().map(|parts| parts.into_iter().map(decoded).collect()).collect()
}

#[test]
fn python_reads_back_every_script_byte_for_byte() {
    let pieces = [
        "echo ",
        "Göteborg →",
        "😀",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "\t",
        " ",
        "--",
        "--paddock-",
        "From ",
        "=3D",
        "=\n",
        "\\u00e9",
        "Content-Type: text/plain",
        "MIME-Version: 1.0",
        "\u{0}",
        "\u{b}",
        "\u{c}",
        "\u{1c}",
        "\u{7f}",
        "\u{85}",
        "\u{2028}",
        "\u{feff}",
        ".",
        "$(date)",
        "\"",
        "<powershell>",
    ];
    let mut random = fastrand::Rng::with_seed(18);
    let script = |random: &mut fastrand::Rng| {
        // A few kinds of piece each, so that many scripts are plain ASCII.
        let kinds: Vec<&str> = (0..4).map(|_| pieces[random.usize(..pieces.len())]).collect();
        (0..random.usize(..40)).fold("#!/bin/sh\n:".to_owned(), |text, _| text + kinds[random.usize(..4)])
    };
    let cases: Vec<Vec<String>> =
        (0..2000).map(|_| (0..random.usize(1..4)).map(|_| script(&mut random)).collect()).collect();
    let documents: Vec<_> = cases.iter().map(|scripts| wrapped(json!({"userDataParts": scripts}), "AL2023")).collect();
    let plain = documents.iter().filter(|document| !document.contains("base64")).count();
    assert!((100..1900).contains(&plain), "{plain}");

    let read = as_cloud_init_reads(&documents);
    assert_eq!(read.len(), cases.len());
    for (scripts, parts) in cases.iter().zip(read) {
        let expected: Vec<_> =
            scripts.iter().map(|it| ("text/x-shellscript".to_owned(), it.as_bytes().to_vec())).collect();
        assert!(parts == expected, "{scripts:?}");
    }
}

#[test]
fn amazon_linux_gets_a_part_of_the_right_type_for_each_text() {
    let writes_node_config = format!("#!/bin/sh\ncat > a <<END\n{NODE_CONFIG}END\n");
    let table = [
        ("\u{feff}\n#!/bin/sh\necho é", "text/x-shellscript", "#!/bin/sh\necho é"),
        ("ls", "text/x-shellscript", "#!/bin/bash\nls"),
        ("#cloud-config\npackages: [jq]", "text/cloud-config", "#cloud-config\npackages: [jq]"),
        ("#cloud-boothook\nls", "text/cloud-boothook", "#cloud-boothook\nls"),
        (NODE_CONFIG, "application/node.eks.aws", NODE_CONFIG),
        (QUOTED_NODE_CONFIG, "application/node.eks.aws", QUOTED_NODE_CONFIG),
        ("#include\nhttps://example.com/a", "text/x-include-url", "#include\nhttps://example.com/a"),
        ("#include the tools\nls", "text/x-shellscript", "#!/bin/bash\n#include the tools\nls"),
        (&writes_node_config, "text/x-shellscript", &writes_node_config),
        (
            &format!("\n{}", mime("Content-Type: text/x-shellscript\n\n#!/bin/sh\nls")),
            "text/x-shellscript",
            "#!/bin/sh\nls",
        ),
    ];
    let mut documents: Vec<_> = table.iter().map(|(text, ..)| wrapped(json!({"userData": text}), "AL2023")).collect();
    documents.push(wrapped(json!({"userDataParts": table.map(|(text, ..)| text)}), "AL2023"));
    let parts = table.map(|(_, kind, content)| (kind.to_owned(), content.as_bytes().to_vec()));
    let expected: Vec<_> = parts.iter().map(|part| vec![part.clone()]).chain([parts.to_vec()]).collect();
    assert_eq!(as_cloud_init_reads(&documents), expected);
}

#[test]
fn what_needs_no_wrapping_stays_as_it_is() {
    for (text, family) in [
        ("MIME-Version: 1.0\r\ncontent-type: Multipart/Mixed;\r\n boundary=b\r\n\r\n--b--", "AL2"),
        ("Content-Type: multipart/mixed; boundary=b\nMIME-Version: 1.0\n\n--b--", "AL2023"),
        ("# kubelet\n[settings.kubernetes]\nmax-pods = 58\n", "Bottlerocket"),
        ("<PowerShell>\nGet-Date\n</PowerShell>", WINDOWS),
        ("#Include the team\n[settings.kubernetes]\napi-server = 'https://api'\n", "Bottlerocket"),
        ("ls", ""),
        ("variant: flatcar", ""),
    ] {
        assert_eq!(wrapped(json!({"userData": text}), family), text);
    }
    assert_eq!(wrapped(json!({"userDataParts": ["D:", "b"]}), WINDOWS), "<powershell>\nD:\nb\n</powershell>\n");
}

#[test]
fn what_a_node_could_not_read_is_refused_with_its_line_and_never_quoted() {
    let script = "Content-Type: text/x-shellscript";
    let table = [
        (mime(&format!("{script}\n#!/bin/sh\nSECRET")), "AL2023", "!line 6: this is no MIME header"),
        (format!("\n\n{}", mime(&format!("{script}\nSECRET=1"))), "AL2", "!line 8: this is no MIME header"),
        (mime(&format!("{script}\n\n#!/bin/sh\necho SECRET →")), "AL2023", "!line 8: cloud-init mangles"),
        (mime(&format!("{script}\n\n#!/bin/sh")).replace("--b--", "SECRET"), "AL2023", "!line 8: the last boundary"),
        (
            mime(&format!("{script}\n\n#!/bin/sh")).replace("=b", "=SECRET"),
            "AL2023",
            "!line 4: no line is the boundary",
        ),
        (mime(&format!("{script}\n\n{NODE_CONFIG}")), "AL2023", "!line 5: a NodeConfig is read only as"),
        (mime(&format!("{script}\n\nSECRET")), "AL2023", "?line 5: this part may not run"),
        (STANDARD.encode("#!/bin/sh\necho SECRET"), "AL2023", "!it is base64"),
        (STANDARD.encode("[settings]\nSECRET = 1"), "Bottlerocket", "!it is base64"),
        ("#cloud-config\na: 1\nSECRET: [".into(), "AL2023", "!line 3: this cloud-config is not valid YAML"),
        ("#cloud-config\nSECRET: 1\nSECRET: 2".into(), "AL2023", "!line 3: this key is given twice"),
        ("runcmd: [SECRET]".into(), "AL2023", "!line 1: this YAML would run as a script"),
        ("# time\n\n\"timezone\": SECRET".into(), "AL2", "!line 3: this YAML would run as a script"),
        ("version: 1.0\ntasks: [SECRET]".into(), WINDOWS, "!line 1: this YAML would run as a script"),
        (format!("---\n{}", mime("\nSECRET")), "AL2023", "!line 1: this is no MIME header"),
        (format!("# SECRET\n\n{}", mime("\nls")), "AL2023", "!line 1: this is no MIME header"),
        (format!("#!/bin/bash\n{}", mime("\nSECRET")), "AL2023", "!line 1: this is no MIME header"),
        (format!("--b\n{script}\n\nSECRET\n--b--"), "AL2023", "!line 1: this is no MIME header"),
        (format!("{NODE_CONFIG}spec:\n  kubelet:\n    flags: SECRET"), "AL2023", "!line 5: spec.kubelet.flags must be"),
        (format!("{NODE_CONFIG}spec:\n  SECRET: {{}}"), "AL2023", "?line 4: nodeadm may pass over"),
        (NODE_CONFIG.into(), "AL2", "!line 1: it is written for another AMI family"),
        ("#!/bin/sh\n/etc/eks/bootstrap.sh SECRET".into(), "AL2023", "?line 2: bootstrap.sh does not work"),
        ("[settings.kubernetes]\nmax-pods = SECRET".into(), "Bottlerocket", "!line 2: "),
        ("#!/bin/sh\nSECRET".into(), "Bottlerocket", "!it is written for another AMI family"),
        ("#!/bin/sh\nSECRET".into(), WINDOWS, "!it is written for another AMI family"),
        ("[settings.kubernetes]\nSECRET = 1".into(), "AL2023", "!it is written for another AMI family"),
        ("<powershell>SECRET</powershell>".into(), "AL2023", "!it is written for another AMI family"),
        ("\n<powershell>\nSECRET".into(), WINDOWS, "!line 2: this <powershell> is never closed"),
        ("é".repeat(8192) + "a", "Bottlerocket", "!it is 16385 bytes"),
        ("é".repeat(8000), "AL2023", "!it is 21"),
    ];
    for (text, family, expected) in table {
        let (_, found) = read(json!({"userData": text}), family);
        assert!(
            found.len() == 1 && found[0].starts_with(expected) && !found[0].contains("SECRET"),
            "{text}\n{found:?}"
        );
    }
}

#[test]
fn a_custom_image_that_seems_unable_to_join_gets_a_warning() {
    let whole =
        format!("{NODE_CONFIG}spec: {{cluster: {{name: a, apiServerEndpoint: b, certificateAuthority: c, cidr: d}}}}");
    let table = [
        ("", "", "?the nodes may never join"),
        ("#!/bin/sh\nls", "AL2023", "?the nodes may never join"),
        (&whole.replace(", cidr: d", ""), "AL2023", "?the nodes may never join"),
        (&whole, "AL2023", ""),
        ("#!/bin/sh\n/etc/eks/bootstrap.sh prod", "AL2023", "?line 2: bootstrap.sh does not work"),
        ("#!/bin/sh\n/etc/eks/bootstrap.sh prod", "", "?line 2: bootstrap.sh does not work"),
        ("#!/bin/sh\n/etc/eks/bootstrap.sh prod", "AL2", ""),
        ("[settings.kubernetes]\nmax-pods = 9", "Bottlerocket", "?the nodes may never join"),
        ("Get-Date", WINDOWS, "?the nodes may never join"),
    ];
    for (text, family, expected) in table {
        let found = read(json!({"imageId": "ami-1", "userData": text}), family).1.concat();
        assert!(found.starts_with(expected) && found.is_empty() == expected.is_empty(), "{text}\n{found}");
    }
}

#[test]
fn joining_adds_the_cluster_and_keeps_what_is_written() {
    let data = |text: &str| json!({"imageId": "ami-1", "joinCluster": true, "userData": text});
    let parts = as_cloud_init_reads(&[wrapped(data("#!/bin/sh"), "AL2023")]).remove(0);
    let config: Json = serde_saphyr::from_slice(&parts[0].1).unwrap();
    let cluster = json!({"name": "prod", "apiServerEndpoint": "https://api", "certificateAuthority": "Q0E=", "cidr": "172.20.0.0/16"});
    assert_eq!(
        (&*parts[0].0, &config["spec"]["cluster"], &*parts[1].1),
        ("application/node.eks.aws", &cluster, &b"#!/bin/sh"[..])
    );

    let settings: toml::Table = wrapped(data("[settings.kubernetes]\nmax-pods = 9"), "Bottlerocket").parse().unwrap();
    let kubernetes = &json!(settings)["settings"]["kubernetes"];
    let found = ["cluster-name", "api-server", "cluster-certificate", "max-pods"].map(|key| kubernetes[key].clone());
    assert_eq!(json!(found), json!(["prod", "https://api", "Q0E=", 9]));
}
