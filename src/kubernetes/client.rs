//! Makes the client for a configuration, with its proxy read as kubectl would.

use anyhow::{Context, ensure};
use hyper_util::client::proxy::matcher::Matcher;
use kube::{Client, Config};

pub fn connect(mut config: Config) -> anyhow::Result<Client> {
    let url = config.cluster_url.clone();
    if let Some(proxy) = config.proxy_url.take().filter(|_| !is_exempt(&url)) {
        let proxy = if proxy.scheme().is_some() { proxy } else { format!("http://{proxy}").parse()? };
        // The client's own refusal would quote the URL, and so its password.
        ensure!(
            matches!(proxy.scheme_str(), Some("http" | "https" | "socks5" | "socks5h")),
            "the proxy for {url} must be an http, https or socks5 URL; correct HTTPS_PROXY or the kubeconfig's proxy-url"
        );
        config.proxy_url = Some(proxy);
    }
    Client::try_from(config).with_context(|| format!("cannot make a client for {url}"))
}

/// To kube, `example.com` in `NO_PROXY` is that one host. To kubectl and the AWS client it is all below it too.
fn is_exempt(url: &http::Uri) -> bool {
    let exempt = ["NO_PROXY", "no_proxy"].iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.is_empty()));
    exempt.is_some_and(|exempt| Matcher::builder().all("http://proxy").no(exempt).build().intercept(url).is_none())
}
