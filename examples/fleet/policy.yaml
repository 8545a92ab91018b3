# Approves kubelets' certificates, carries out `slipway retire`, and deletes the Nodes of machines that are proven dead.
apiVersion: slipway.dev/v1alpha1
kind: FleetPolicy
metadata:
  name: default
spec:
  csrApproval:
    enabled: true
    allowedIPRanges: [10.20.0.0/16]
  draining:
    enabled: true
  cleanup:
    enabled: true
    after: 30m
