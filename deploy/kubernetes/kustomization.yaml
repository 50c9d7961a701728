# docs/census-fleet.md says which Secret and ConfigMap to make first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - redis.yaml
  - coordinator.yaml
  - worker.yaml
images:
  - name: gatepost
    newName: registry.example/gatepost
    newTag: 0.1.0
