# It keeps nothing on disk: if it comes back empty, the coordinator hands out what is missing.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gatepost-redis
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: gatepost-redis }
  template:
    metadata:
      labels: { app: gatepost-redis }
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: redis
          image: redis:7-bookworm
          args: [--save, "", --requirepass, $(GATEPOST_QUEUE_PASSWORD)]
          envFrom:
            - secretRef: { name: gatepost }
          ports:
            - containerPort: 6379
          readinessProbe:
            tcpSocket: { port: 6379 }
          resources:
            requests: { cpu: 100m, memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: gatepost-redis
spec:
  selector: { app: gatepost-redis }
  ports:
    - port: 6379
