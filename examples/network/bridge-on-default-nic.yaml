# Puts whichever NIC has the default route under a bridge, which takes over its MAC and its lease.
apiVersion: nmstate.io/v1
kind: NodeNetworkConfigurationPolicy
metadata:
  name: uplink-bridge
spec:
  maxUnavailable: 1
  capture:
    gateway: routes.running.destination == "0.0.0.0/0"
    nic: interfaces.name == capture.gateway.routes.running.0.next-hop-interface
  desiredState:
    interfaces:
      - name: br1
        type: linux-bridge
        state: up
        mac-address: "{{ capture.nic.interfaces.0.mac-address }}"
        ipv4:
          enabled: true
          dhcp: true
        bridge:
          options:
            stp:
              enabled: false
          port:
            - name: "{{ capture.nic.interfaces.0.name }}"
              # Without this the port would be a trunk for every VLAN.
              vlan: {}
