apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hullcast
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: hullcast}
