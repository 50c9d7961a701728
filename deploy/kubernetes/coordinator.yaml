# SQLite needs a disk, and not a network file system. A million domains take 2 GB or more.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: gatepost-census
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 20Gi }
---
# The same command resumes a run, so a pod that is replaced carries on.
apiVersion: batch/v1
kind: Job
metadata:
  name: gatepost-coordinator
spec:
  backoffLimit: 20
  podReplacementPolicy: Failed
  template:
    metadata:
      labels: { app: gatepost-coordinator }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9090" }
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      volumes:
        - name: census
          persistentVolumeClaim: { claimName: gatepost-census }
      initContainers:
        - name: list
          image: gatepost
          command:
            - sh
            - -c
            - test -e list || { curl --fail --location --output list.part "$LIST_URL" && mv list.part list; }
          envFrom:
            - configMapRef: { name: gatepost }
          volumeMounts:
            - { name: census, mountPath: /census }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
      containers:
        - name: coordinator
          image: gatepost
          args: [census, run, list, --db=run.db, --contact=$(CONTACT), "--metrics=:9090"]
          env:
            - { name: GATEPOST_QUEUE, value: "redis://gatepost-redis" }
            - { name: SQLITE_TMPDIR, value: /census }
          envFrom:
            - secretRef: { name: gatepost }
            - configMapRef: { name: gatepost }
          ports:
            - { name: metrics, containerPort: 9090 }
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            timeoutSeconds: 5
          volumeMounts:
            - { name: census, mountPath: /census }
          resources:
            requests: { cpu: "1", memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
