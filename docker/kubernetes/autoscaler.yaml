apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: hullcast
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: hullcast}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    # Running clients take up to a minute to give a new replica its share.
    scaleUp: {stabilizationWindowSeconds: 60}
    scaleDown:
      policies: [{type: Pods, value: 1, periodSeconds: 60}]
