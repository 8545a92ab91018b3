# Deploys the two services. There is one AgentServiceConfig, and its name is agent.
apiVersion: agent-install.openshift.io/v1beta1
kind: AgentServiceConfig
metadata:
  name: agent
spec:
  databaseStorage:
    resources: { requests: { storage: 1Gi } }
  filesystemStorage:
    resources: { requests: { storage: 10Gi } }
  imageStorage:
    resources: { requests: { storage: 10Gi } }
  osImages:
    # Built with `slipway boot-image`.
    - openshiftVersion: "1.0"
      version: "1"
      url: https://files.example.com/slipway-boot.iso
  ingress:
    assistedServiceHostname: agents.example.com
    imageServiceHostname: images.example.com
  iPXEHTTPRoute: enabled
