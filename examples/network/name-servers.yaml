# Changes the name servers, and keeps the change only if the registry's name still resolves.
apiVersion: nmstate.io/v1
kind: NodeNetworkConfigurationPolicy
metadata:
  name: name-servers
spec:
  probes:
    timeout: 30s
    dns:
      host: registry.example.com
  desiredState:
    dns-resolver:
      config:
        server: [192.0.2.53, 192.0.2.54]
        search: [example.com]
