# kubectl apply -k docker/kubernetes
#
# Needs the secret `hullcast` and the claim `hullcast-maps`: see docs/containers.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, disruption-budget.yaml]
images:
  - name: hullcast
    newName: registry.example/hullcast # Where you pushed the image.
    newTag: 0.1.0
