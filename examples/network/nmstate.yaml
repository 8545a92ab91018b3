# Deploys the network agent on every Linux node. Apply it once, before any policy.
apiVersion: nmstate.io/v1
kind: NMState
metadata:
  name: nmstate
