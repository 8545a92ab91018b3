# Posts the report, and changes nothing.
apiVersion: slipway.dev/v1alpha1
kind: FleetPolicy
metadata:
  name: default
spec:
  endpoint:
    url: https://fleet.example.com/clusters/gpu-east
    clusterIdentifier: gpu-east
  report:
    enabled: true
  spark:
    enabled: true
