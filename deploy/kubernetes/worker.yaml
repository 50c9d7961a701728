apiVersion: apps/v1
kind: Deployment
metadata:
  name: gatepost-worker
spec:
  replicas: 4
  selector:
    matchLabels: { app: gatepost-worker }
  template:
    metadata:
      labels: { app: gatepost-worker }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9090" }
    spec:
      # A worker drains for at most 25 seconds.
      terminationGracePeriodSeconds: 40
      # Workers on one node would share its address and its connection table.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: gatepost-worker }
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        # A sidecar, so that it starts before the worker and outlasts its drain. A million names
        # would saturate the cluster's DNS, which is left to find Redis alone.
        - name: resolver
          image: gatepost
          restartPolicy: Always
          command: [unbound, -c, /etc/unbound/census.conf]
          startupProbe:
            tcpSocket: { port: 5353 }
            periodSeconds: 1
            failureThreshold: 30
          resources:
            requests: { cpu: 500m, memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      containers:
        - name: worker
          image: gatepost
          args: [census, worker, "--dns=127.0.0.1:5353", --concurrency=1000, "--metrics=:9090"]
          env:
            - { name: GATEPOST_QUEUE, value: "redis://gatepost-redis" }
          envFrom:
            - secretRef: { name: gatepost }
          ports:
            - { name: metrics, containerPort: 9090 }
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            timeoutSeconds: 5
          resources:
            requests: { cpu: "1", memory: 384Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
