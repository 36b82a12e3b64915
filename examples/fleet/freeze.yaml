# Between these times no node of prod is rolled or removed by Paddock. Groups may still grow.
apiVersion: eks.paddock.dev/v1alpha1
kind: Freeze
metadata:
  name: black-friday
spec:
  namespaces: [prod-eu, prod-us]
  from: "2027-11-25T00:00:00Z"
  until: "2027-11-30T08:00:00Z"
  reason: Black Friday
