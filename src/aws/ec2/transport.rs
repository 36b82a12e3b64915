//! Sends a query to EC2, and reads the reply.

use roxmltree::{Document, Node};

use super::query::Query;
use super::xml::Element;
use crate::aws::error::{Failure, required};
use crate::aws::link::Link;
use crate::aws::paging;
use crate::aws::session::Session;
use crate::aws::signed::{self, Reply, Service};
use crate::ports::cloud::Result;

const FORM: (&str, &str) = ("content-type", "application/x-www-form-urlencoded; charset=utf-8");

/// Sends `query`, and hands the reply's root element to `read`.
pub async fn call<T>(session: &Session, query: &Query, read: impl Fn(Node) -> T) -> Result<T> {
    session.send(Service::Ec2.name(), query.action, || attempt(&session.link, query, &read)).await
}

/// Every item of the list `set`, from all pages. `read` gives `None` for one that lacks what identifies it.
pub async fn list<T>(session: &Session, query: &Query, set: &str, read: fn(Node) -> Option<T>) -> Result<Vec<T>> {
    let page = |token| async move {
        let read_page = |root: Node| {
            let items: Option<Vec<T>> = root.child(set).and_then(|_| root.items(set).map(read).collect());
            items.map(|items| (items, root.string("nextToken")))
        };
        required(call(session, &query.page(token), read_page).await?, query.action, &format!("whole {set}"))
    };
    paging::all(query.action, page).await
}

async fn attempt<T>(link: &Link, query: &Query, read: &impl Fn(Node) -> T) -> std::result::Result<T, Failure> {
    let Reply { status, text, .. } = signed::post(link, Service::Ec2, &[FORM], query.encode()).await?;
    let document = Document::parse(text.trim_start()).ok();
    let root = document.as_ref().map(Document::root_element);
    let is_reply = |root: &Node| root.tag_name().name().strip_suffix("Response") == Some(query.action);
    if let Some(root) = root.filter(|root| status.is_success() && is_reply(root)) {
        return Ok(read(root));
    }
    let error = root.and_then(|root| root.descendants().find(|node| node.tag_name().name() == "Error"));
    let part = |name| error.and_then(|error| error.string(name)).unwrap_or_default();
    let message = without_user_data(part("Message"), query.user_data());
    Err(Failure::Answer { status: status.as_u16(), code: part("Code"), message })
}

/// EC2 quotes the values that it refuses, whole or in part, and user data may hold secrets.
fn without_user_data(message: String, user_data: Option<&str>) -> String {
    let Some(user_data) = user_data.filter(|data| !data.is_empty()) else { return message };
    let is_base64 = |letter: char| letter.is_ascii_alphanumeric() || "+/=".contains(letter);
    let quoted = message.split(|letter| !is_base64(letter)).filter(|run| run.len() >= 12 && user_data.contains(run));
    quoted.fold(message.replace(user_data, "<user data>"), |message, run| message.replace(run, "<user data>"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn user_data_is_never_quoted() {
        let data = "IyEvYmluL2Jhc2gKZXhwb3J0IFRPS0VOPWh1bnRlcjI=";
        for quoted in [data, &data[..20]] {
            let message = without_user_data(format!("Value ({quoted}...) is invalid"), Some(data));
            assert_eq!(message, "Value (<user data>...) is invalid");
        }
    }
}
