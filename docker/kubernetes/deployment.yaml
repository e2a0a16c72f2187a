apiVersion: apps/v1
kind: Deployment
metadata:
  name: hullcast
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels: {app.kubernetes.io/name: hullcast}
  # Clients look the name up again at most every 30 s. A new pod must have been
  # there for that long before the next old one goes.
  minReadySeconds: 35
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hullcast}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9464"}
    spec:
      automountServiceAccountToken: false
      # Longer than the server's --grace.
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: hullcast}
      containers:
        - name: hullcast
          image: hullcast
          args:
            - --tls_cert=/secret/tls.crt
            - --tls_key=/secret/tls.key
            - --tls_client_ca=/secret/ca.crt
            - /maps
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          # The CPU limit sets the number of workers, and the memory limit the
          # server's budgets, which it may use in full.
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: maps, mountPath: /maps, readOnly: true}
            - {name: secret, mountPath: /secret, readOnly: true}
          # Kubernetes' own gRPC probe cannot speak TLS. These show the server's
          # certificate as their own.
          startupProbe:
            exec: &health
              command:
                - hullcast
                - health
                - --tls_ca=/secret/ca.crt
                - --tls_cert=/secret/tls.crt
                - --tls_key=/secret/tls.key
                - --tls_server_name=hullcast
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 150
          readinessProbe: {exec: *health, periodSeconds: 5, timeoutSeconds: 3}
          livenessProbe: {exec: *health, periodSeconds: 10, timeoutSeconds: 3, failureThreshold: 6}
      volumes:
        - name: maps
          persistentVolumeClaim: {claimName: hullcast-maps, readOnly: true}
        - name: secret
          secret: {secretName: hullcast, defaultMode: 288} # 0440
