# The probes run inside the pod, so they need no rule.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hullcast
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: hullcast}
  # The server opens no connection, so there is no egress rule.
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {hullcast-client: "true"}
      ports: [{port: 50051}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring} # Where Prometheus runs.
      ports: [{port: 9464}]
