# Apply this over an Agent that has registered, then run `slipway discovered approve`.
apiVersion: agent-install.openshift.io/v1beta1
kind: Agent
metadata:
  name: 3f2b8c1e-5a47-4d09-9c63-7e1d20a4b6f5
  namespace: racks
spec:
  approved: false
  role: worker
  hostname: gpu-17
  image:
    url: https://files.example.com/node.qcow2
    checksum: https://files.example.com/SHA256SUMS
  userData: { name: node-user-data }
