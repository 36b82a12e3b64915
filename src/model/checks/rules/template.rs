//! Launch templates, and custom images.

use super::{id, metadata};
use crate::model::checks::rule::Test::{Below, Is, Longer, Repeats, Set, Unset};
use crate::model::checks::rule::{Scope, Test, like, unlike};

const IMAGE: &str = "launchTemplate.data.imageId";
const RESERVATION: &str =
    "launchTemplate.data.capacityReservationSpecification.capacityReservationTarget.capacityReservationId";

pub fn rules(group: &mut Scope) {
    images(group);
    capacity_block(group);
    for other in ["instanceTypes", "instanceTypeSelector"] {
        group.apart("launchTemplate.data.instanceType", other, "EKS takes types from one place only, so keep one");
    }
    source(&mut group.at("launchTemplate"));
    let data = &mut group.at("launchTemplate.data");
    content(data);
    disks(&mut data.at("blockDeviceMappings"));
    capacity(data);
}

/// The two ways in which `forProvider` tells that the image is not EKS's.
pub fn custom_image() -> [(&'static str, Test); 2] {
    [("amiType", like("^CUSTOM$")), (IMAGE, Set)]
}

fn images(group: &mut Scope) {
    for field in ["version", "releaseVersion"] {
        for custom in custom_image() {
            group.forbid(
                field,
                [(field, Set), custom],
                "cannot be set for a custom image, which decides it: leave it out, and upgrade by changing the image",
            );
        }
    }
    group.forbid(
        "amiType",
        [("amiType", unlike("^CUSTOM$")), (IMAGE, Set)],
        "cannot be set beside launchTemplate.data.imageId: leave it out, or write CUSTOM",
    );
    let custom = || ("amiType", like("^CUSTOM$"));
    group.forbid("amiType", [custom(), ("launchTemplate", Unset)], "needs a launchTemplate that names the image");
    group.forbid(
        "amiType",
        [custom(), ("launchTemplate.data", Set), (IMAGE, Unset)],
        "needs launchTemplate.data.imageId",
    );
}

fn capacity_block(group: &mut Scope) {
    let block = || ("capacityType", like("^CAPACITY_BLOCK$"));
    group.forbid(
        "capacityType",
        [block(), ("launchTemplate", Unset)],
        "needs a launchTemplate that targets the capacity reservation",
    );
    let message = "cannot choose for a capacity block: write the type of the reservation";
    group.forbid("instanceTypeSelector", [block(), ("instanceTypeSelector", Set)], message);
    for (field, value) in
        [("launchTemplate.data.instanceMarketOptions.marketType", "capacity-block"), (RESERVATION, "the block's ID")]
    {
        let message = format!("needs {field}: set it to {value}");
        group.forbid("capacityType", [block(), ("launchTemplate.data", Set), (field, Unset)], &message);
    }
}

fn source(template: &mut Scope) {
    template.forbid(
        "",
        [("id", Unset), ("name", Unset), ("idRef", Unset), ("idSelector", Unset), ("data", Unset)],
        "needs id, name, idRef or idSelector for a template that exists, or data for one that Paddock makes",
    );
    template.either("name", "id");
    for field in ["idRef", "idSelector"] {
        template.apart(field, "data", "the object that it finds manages the template; to adopt one, write its id");
    }
    template.apart("version", "data", "leave it out, since Paddock numbers the versions of its own templates");
    id(template, "id", "lt");
    template.require("name", r"^[\w()./-]{3,128}$", "must be 3 to 128 letters, digits and ().-/_");
    let version = "must be a version number from 1 up, $Latest or $Default";
    template.require("version", r"^([1-9]\d{0,8}|\$Latest|\$Default)$", version);
    template.refuse("version", Below(1), version);
}

fn ec2_enum(scope: &mut Scope, path: &str, values: &str) {
    scope.require(path, r"^[a-z][a-z0-9-]*$", &format!("must be spelled as EC2 does, such as {values}"));
}

fn content(data: &mut Scope) {
    id(data, "imageId", "ami");
    id(data, "securityGroupIds.*", "sg");
    data.require("instanceType", super::INSTANCE_TYPE, "must be one instance type, such as m7g.large");
    data.at_least("diskSize", 1);
    data.at("").literal().forbid(
        "joinCluster",
        [("joinCluster", Is(true)), ("imageId", Unset)],
        "is for a custom image, since EKS joins its own: set imageId, or leave joinCluster out",
    );
    let repeated = "must not hold a resourceType twice: keep one of the two";
    data.refuse("tagSpecifications", Repeats("resourceType"), repeated);
    ec2_enum(data, "tagSpecifications.*.resourceType", "instance, volume or network-interface");
    data.refuse("tags", Longer(50), "must have at most 50 entries");
    metadata::tag(data, "tags.#", "tags.*");

    // In user data, `$(` is the shell's.
    let text = &mut data.at("").literal();
    text.either("userDataTemplate", "userData");
    text.apart("userDataParts", "userData", "make that one of the parts");
    text.refuse("userData", Longer(16 * 1024), "must fit in EC2's 16 KiB: have a short script fetch the rest");

    let options = &mut data.at("metadataOptions");
    options.between("httpPutResponseHopLimit", 1, 64);
    ec2_enum(options, "httpTokens", "required or optional");
    for switch in ["httpEndpoint", "httpProtocolIpv6", "instanceMetadataTags"] {
        ec2_enum(options, switch, "enabled");
    }
    options.refuse(
        "httpEndpoint",
        like("^disabled$"),
        "leaves a node without the credentials to join: to keep pods out, set httpTokens to required and httpPutResponseHopLimit to 1",
    );

    let interface = &mut data.at("networkInterfaces.*");
    interface.at_least("deviceIndex", 0);
    interface.at_least("networkCardIndex", 0);
    ec2_enum(interface, "interfaceType", "interface, efa or efa-only");
    id(interface, "groups.*", "sg");
    for count in ["secondaryPrivateIpAddressCount", "ipv4PrefixCount", "ipv6AddressCount", "ipv6PrefixCount"] {
        interface.at_least(count, 0);
    }
    interface.at_least("enaQueueCount", 0);
    for timeout in ["tcpEstablishedTimeout", "udpStreamTimeout", "udpTimeout"] {
        interface.at("connectionTrackingSpecification").at_least(timeout, 1);
    }
    for number in ["deviceIndex", "networkCardIndex", "privateIpAddressCount", "ipv6AddressCount", "enaQueueCount"] {
        data.at("secondaryInterfaces.*").at_least(number, 0);
    }

    data.at_least("cpuOptions.coreCount", 1);
    data.at_least("cpuOptions.threadsPerCore", 1);
    for (path, values) in [
        ("cpuOptions.amdSevSnp", "enabled"),
        ("cpuOptions.nestedVirtualization", "enabled"),
        ("creditSpecification.cpuCredits", "standard or unlimited"),
        ("maintenanceOptions.autoRecovery", "default or disabled"),
        ("networkPerformanceOptions.bandwidthWeighting", "default, vpc-1 or ebs-1"),
        ("privateDnsNameOptions.hostnameType", "ip-name or resource-name"),
    ] {
        ec2_enum(data, path, values);
    }
}

fn disks(disks: &mut Scope) {
    disks.refuse("", Repeats("deviceName"), "must not hold a deviceName twice: keep one of the two");
    disks.require("*.deviceName", r"^\S+$", "must name a device, such as /dev/xvda");

    let ebs = &mut disks.at("*.ebs");
    for field in ["volumeSize", "iops", "throughput", "volumeInitializationRate"] {
        ebs.at_least(field, 1);
    }
    ebs.at_least("ebsCardIndex", 0);
    ec2_enum(ebs, "volumeType", "gp3");
    id(ebs, "snapshotId", "snap");
    ebs.forbid("kmsKeyId", [("kmsKeyId", Set), ("encrypted", Is(false))], "needs encrypted: true");
    // Telling a placeholder from a number costs too much within a list, so these take either for a value.
    let ebs = &mut ebs.at("").literal();
    ebs.forbid(
        "iops",
        [("iops", Set), ("volumeType", like("^(gp2|st1|sc1|standard)$"))],
        "cannot be set for this volumeType: leave it out, or use gp3",
    );
    ebs.forbid(
        "throughput",
        [("throughput", Set), ("volumeType", like("^(gp2|io1|io2|st1|sc1|standard)$"))],
        "cannot be set for this volumeType: leave it out, or use gp3",
    );
    ebs.forbid("volumeType", [("volumeType", like("^io[12]$")), ("iops", Unset)], "needs iops");
}

fn capacity(data: &mut Scope) {
    let placement = &mut data.at("placement");
    placement.either("groupId", "groupName");
    placement.at_least("partitionNumber", 1);
    ec2_enum(placement, "tenancy", "default, dedicated or host");

    let reservation = &mut data.at("capacityReservationSpecification");
    ec2_enum(reservation, "capacityReservationPreference", "open, none or capacity-reservations-only");
    let target = &mut reservation.at("capacityReservationTarget");
    id(target, "capacityReservationId", "cr");
    target.either("capacityReservationResourceGroupArn", "capacityReservationId");

    let market = &mut data.at("instanceMarketOptions");
    ec2_enum(market, "marketType", "capacity-block");
    market.refuse(
        "marketType",
        like("^spot$"),
        "is refused by EKS in a template: set forProvider.capacityType to SPOT instead",
    );
}
