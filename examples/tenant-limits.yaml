# Limits the size and the instance types of the groups in namespaces with the label paddock.dev/tenant.
#
# A policy sees a manifest as it is written, and a parameter can stand for any value. So this one wants literals where
# it sets a limit. Paddock itself holds minSize and desiredSize to maxSize, also when they are parameters.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: paddock-tenant-limits
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [eks.paddock.dev]
        apiVersions: ["*"]
        resources: [nodegroups]
        operations: [CREATE, UPDATE]
  matchConditions:
    # A group from before the policy can still be annotated and deleted.
    - name: spec-changes
      expression: oldObject == null || object.spec != oldObject.spec
  variables:
    - name: group
      expression: object.spec.forProvider
  validations:
    - expression: >-
        has(variables.group.scalingConfig) && has(variables.group.scalingConfig.maxSize) &&
        type(variables.group.scalingConfig.maxSize) == int && variables.group.scalingConfig.maxSize <= 20
      message: write scalingConfig.maxSize as a number of at most 20, without quotes or a parameter
    # Without instanceTypes, a launch template could name any type.
    - expression: >-
        has(variables.group.instanceTypes) && size(variables.group.instanceTypes) > 0 &&
        variables.group.instanceTypes.all(name, name.matches('^[cmt][5-8][a-z]*[.](medium|large|xlarge)$'))
      message: write instanceTypes, from the c, m and t families up to xlarge, without a parameter
    - expression: "!has(variables.group.warmPoolConfig)"
      message: leave warmPoolConfig out, since a warm pool holds instances beyond maxSize
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: paddock-tenant-limits
spec:
  policyName: paddock-tenant-limits
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: paddock.dev/tenant, operator: Exists}
