# A bond with jumbo frames, and a storage VLAN on it. Each node is drained first, a tenth of them at a time.
apiVersion: nmstate.io/v1
kind: NodeNetworkConfigurationPolicy
metadata:
  name: storage
  annotations:
    slipway.dev/impact: Drain
spec:
  nodeSelector:
    node-role.kubernetes.io/worker: ""
  maxUnavailable: 10%
  onDrift: Repair
  onDelete: Revert
  desiredState:
    interfaces:
      - name: bond0
        type: bond
        state: up
        mtu: 9000
        link-aggregation:
          mode: 802.3ad
          options:
            miimon: 100
          port: [eth1, eth2]
      - name: bond0.100
        type: vlan
        state: up
        mtu: 9000
        vlan:
          base-iface: bond0
          id: 100
        ipv4:
          enabled: true
          dhcp: true
          auto-gateway: false
          auto-dns: false
