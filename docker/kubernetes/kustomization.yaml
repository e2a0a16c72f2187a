# kubectl apply -k docker/kubernetes
#
# Needs the secret `hullcast` and the claim `hullcast-maps`: see docs/containers.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - autoscaler.yaml
  - deployment.yaml
  - disruption-budget.yaml
  - network-policy.yaml
  - service.yaml
images:
  - name: hullcast
    newName: registry.example/hullcast # Where you pushed the image.
    newTag: 0.1.0
