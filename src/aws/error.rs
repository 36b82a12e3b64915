//! The one classifier of AWS's errors, and the cleaning of their text.

use std::error::Error as StdError;
use std::sync::LazyLock;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use regex_lite::Regex;

use crate::ports::cloud::{Error, ErrorKind, Result};

const LONGEST_MESSAGE: usize = 800;

/// How one attempt failed.
#[derive(Debug)]
pub enum Failure {
    /// No answer, or none that could be read.
    Transport(String),
    TimedOut,
    /// The request could not be built, so nothing was sent.
    Unsendable(String),
    Answer {
        status: u16,
        code: String,
        message: String,
    },
}

/// What the gate needs to know beyond the `ErrorKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Throttled,
    CredentialsExpired,
    CredentialsUnknown,
    Plain(ErrorKind),
}

impl Class {
    pub fn kind(self) -> ErrorKind {
        match self {
            Self::Throttled | Self::CredentialsExpired => ErrorKind::Retry,
            Self::CredentialsUnknown => ErrorKind::Denied,
            Self::Plain(kind) => kind,
        }
    }
}

impl<E: ProvideErrorMetadata + StdError + 'static> From<SdkError<E, HttpResponse>> for Failure {
    fn from(error: SdkError<E, HttpResponse>) -> Self {
        match &error {
            SdkError::ServiceError(answer) => Self::answer(answer.raw(), answer.err()),
            SdkError::ConstructionFailure(_) => Self::Unsendable(root_cause(&error)),
            _ => Self::Transport(root_cause(&error)),
        }
    }
}

impl Failure {
    pub fn answer(response: &HttpResponse, error: &impl ProvideErrorMetadata) -> Self {
        let [code, message] = [error.code(), error.message()].map(|text| text.unwrap_or_default().into());
        Self::Answer { status: response.status().as_u16(), code, message }
    }

    pub fn class(&self, operation: &str) -> Class {
        match self {
            Self::Transport(_) | Self::TimedOut => Class::Plain(ErrorKind::Retry),
            Self::Unsendable(_) => Class::Plain(ErrorKind::Rejected),
            Self::Answer { status, code, message } => classify(operation, *status, code, &message.to_lowercase()),
        }
    }

    pub fn to_error(&self, operation: &'static str) -> Error {
        let message = match self {
            Self::Transport(cause) => format!("no answer from AWS: {cause}"),
            Self::TimedOut => "no answer from AWS in time".into(),
            Self::Unsendable(cause) => format!("the request cannot be sent: {cause}"),
            Self::Answer { status, code, message } => match (code.as_str(), message.as_str()) {
                ("", "") => format!("a reply with HTTP status {status} that cannot be read"),
                ("", words) | (words, "") => format!("{words} (HTTP status {status})"),
                (code, message) => format!("{code}: {message}"),
            },
        };
        Error { kind: self.class(operation).kind(), operation, message: steady(&message) }
    }
}

/// "Not found" is believed only from the code that says so: a bare 404 may come from any proxy on the way.
fn classify(operation: &str, status: u16, code: &str, message: &str) -> Class {
    let says = |words: &str| message.contains(words);
    let code = code.strip_suffix("Exception").unwrap_or(code);
    Class::Plain(match code {
        "Throttling" | "Throttled" | "TooManyRequests" | "RequestLimitExceeded" | "RequestThrottled" | "SlowDown" => {
            return Class::Throttled;
        }
        "EC2Throttled" | "PriorRequestNotComplete" => return Class::Throttled,
        // EKS passes on what the services behind it said, under a type of its own.
        _ if status == 429 || says("request limit exceeded") || says("rate exceeded") => return Class::Throttled,
        // EC2 says RequestExpired of a session that has ended.
        "ExpiredToken" | "RequestExpired" => return Class::CredentialsExpired,
        _ if says("security token included in the request is expired") => return Class::CredentialsExpired,
        "InvalidClientTokenId" | "UnrecognizedClient" | "AuthFailure" => return Class::CredentialsUnknown,
        _ if status >= 500 || status == 408 => ErrorKind::Retry,
        "InternalError" | "InternalFailure" | "InternalServerError" | "Server" | "ServiceUnavailable" => {
            ErrorKind::Retry
        }
        "RequestTimeout" | "RequestTimeTooSkewed" | "ResourceContention" | "IDPCommunicationError" => ErrorKind::Retry,
        _ if says("signature expired") || says("signature not yet current") => ErrorKind::Retry,
        "AccessDenied" | "UnauthorizedOperation" | "OptInRequired" | "RegionDisabled" => ErrorKind::Denied,
        _ if status == 401 || status == 403 => ErrorKind::Denied,
        "" => ErrorKind::Retry,

        "ResourceNotFound" | "NotFound" | "ParameterNotFound" | "ParameterVersionNotFound" => ErrorKind::NotFound,
        "InvalidLaunchTemplateId.NotFound"
        | "InvalidLaunchTemplateId.VersionNotFound"
        | "InvalidLaunchTemplateName.NotFound" => ErrorKind::NotFound,
        "InvalidInstanceType" if operation == "DescribeInstanceTypes" => ErrorKind::NotFound,
        "ValidationError" if says("stack") && says("does not exist") => ErrorKind::NotFound,
        "InvalidLaunchTemplateName.AlreadyExists" => ErrorKind::AlreadyExists,
        "ResourceInUse" if says("already exists") => ErrorKind::AlreadyExists,
        "ResourceInUse" | "ScalingActivityInProgress" => ErrorKind::Busy,
        "InvalidRequest" if says("not in active") => ErrorKind::Busy,
        "InvalidRequest" if says("health has issues other than") => ErrorKind::Unhealthy,
        _ if says("not authorized") || says("due to missing permissions") => ErrorKind::Denied,
        "InvalidParameter" if says("release version") || says("releaseversion") => ErrorKind::UnknownRelease,
        // EKS has several wordings for a role that IAM has not shown it yet.
        "InvalidParameter" | "Client" if operation == "CreateNodegroup" && names_a_role(message) => {
            ErrorKind::RoleTooNew
        }
        _ => ErrorKind::Rejected,
    })
}

fn names_a_role(message: &str) -> bool {
    message.contains(":role/") || message.split_whitespace().any(|word| matches!(word, "role" | "noderole"))
}

/// Takes out what differs between two tries of one request, so that status is not rewritten for it.
pub fn steady(message: &str) -> String {
    static NOISE: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let patterns = [
            (r"(?i)\s*Encoded authorization failure message:\s*\S*", ""),
            (r"\s*\(Service: [^)]*\)", ""),
            (r#"(?i)[\s,;]*\(?"?(extended |aws_)?request[ _-]?id"?[:=]\s*"?[\w+/=-]+"?\)?"#, ""),
            (r"(:assumed-role/[\w+=,.@-]+)/[\w+=,.@-]+", "$1"),
            (r"\d{8}T\d{6}Z", "<time>"),
            // A mismatch of signatures quotes the whole request, session token and all.
            (r"(?s)\s*The Canonical String for this request.*", ""),
            (r"\s+", " "),
        ];
        patterns.into_iter().filter_map(|(pattern, with)| Some((Regex::new(pattern).ok()?, with))).collect()
    });
    let bounded: String = message.chars().take(8 * LONGEST_MESSAGE).collect();
    let clean = NOISE.iter().fold(bounded, |text, (noise, with)| noise.replace_all(&text, *with).into_owned());
    clean.trim().chars().filter(|letter| !letter.is_control()).take(LONGEST_MESSAGE).collect()
}

pub fn root_cause(error: &(dyn StdError + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}

/// A member without which a reply means nothing. Its absence never passes for the absence of the thing itself.
pub fn required<T>(member: Option<T>, operation: &'static str, name: &str) -> Result<T> {
    member.ok_or_else(|| Error { kind: ErrorKind::Retry, operation, message: format!("AWS's reply has no {name}") })
}

/// `None` where AWS says that the thing does not exist.
pub fn found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use ErrorKind::*;

    use super::*;

    #[test]
    fn each_answer_gets_its_class() {
        let answers = [
            (404, "ResourceNotFoundException", "No cluster found for name: prod.", NotFound),
            (400, "InvalidLaunchTemplateName.NotFoundException", "", NotFound),
            (400, "ValidationError", "Stack with id net does not exist", NotFound),
            (404, "", "", Retry),
            (200, "", "", Retry),
            (429, "ResourceNotFoundException", "", Retry),
            (403, "ResourceNotFoundException", "", Denied),
            (400, "Throttling", "Rate exceeded", Retry),
            (503, "RequestLimitExceeded", "", Retry),
            (400, "InvalidParameterException", "Request limit exceeded. (Service: AmazonEC2)", Retry),
            (500, "ResourceContention", "", Retry),
            (403, "ExpiredTokenException", "", Retry),
            (403, "UnrecognizedClientException", "", Denied),
            (400, "AccessDeniedException", "", Denied),
            (400, "InvalidRequestException", "You are not authorized to launch instances with this", Denied),
            (400, "InvalidRequestException", "SLR already exists due to missing permissions for 'iam:GetRole'", Denied),
            (409, "ResourceInUseException", "NodeGroup already exists with name a and cluster name b", AlreadyExists),
            (409, "ResourceInUseException", "Nodegroup cannot be updated as it is currently not in Active", Busy),
            (400, "InvalidRequestException", "Cluster 'prod' is not in ACTIVE status", Busy),
            (400, "InvalidParameterException", "not found in the trust relationships of nodeRole arn", RoleTooNew),
            (400, "InvalidParameterException", "Label node-role.kubernetes.io/role is wrong", Rejected),
            (400, "InvalidParameterException", "The subnet ID 'subnet-1' does not exist", Rejected),
            (400, "ResourceLimitExceededException", "", Rejected),
            (400, "SomethingNewException", "", Rejected),
        ];
        for (status, code, message, kind) in answers {
            let failure = Failure::Answer { status, code: code.into(), message: message.into() };
            assert_eq!(failure.to_error("CreateNodegroup").kind, kind, "{failure:?}");
        }
    }

    #[test]
    fn what_differs_between_tries_is_taken_out() {
        let messages = [
            ("No subnet. (Service: AmazonEC2; Status Code: 400; Request ID: 1f-2e; Proxy: null)", "No subnet."),
            ("Rate exceeded, RequestId: 0a1b-2c3d", "Rate exceeded"),
            (r#"Error { code: "Denied", aws_request_id: "0a-1b" }"#, r#"Error { code: "Denied" }"#),
            ("Not allowed. Encoded authorization failure message: Zm9v_-x", "Not allowed."),
            ("User: arn:aws:sts::1:assumed-role/ops/eks-17 is not", "User: arn:aws:sts::1:assumed-role/ops is not"),
            ("Signature expired: 20260101T010203Z is old", "Signature expired: <time> is old"),
            ("Mismatch.\n\nThe Canonical String for this request should have been\n'token'", "Mismatch."),
            ("two\r\nlines\u{1b}", "two lines"),
        ];
        for (message, expected) in messages {
            assert_eq!(steady(message), expected);
        }
    }
}
