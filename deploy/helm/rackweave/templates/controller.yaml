{{- $labels := include "rackweave.labels" (list . "controller") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-controller
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: {{ .Values.controller.metricsPort | quote }}
    spec:
      serviceAccountName: {{ .Release.Name }}-controller
      # Kubernetes would otherwise set RACKWEAVE_ variables for the chart's own Service.
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.controller.nodeSelector }}
      tolerations: {{- include "rackweave.tolerations" .Values.controller.tolerations | nindent 8 }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 1
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- $labels | nindent 20 }}
      containers:
        - name: controller
          image: {{ include "rackweave.image" . }}
          command: [rackweave, kubernetes, run]
          args:
            - --idle={{ .Values.controller.idle }}
            - --metrics-host=0.0.0.0
            - --metrics-port={{ .Values.controller.metricsPort }}
            {{- range .Values.controller.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- include "rackweave.clientEnv" . | nindent 12 }}
            - name: RACKWEAVE_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.controller.tokenSecret }}, key: token}
          ports:
            - {name: metrics, containerPort: {{ .Values.controller.metricsPort }}}
          readinessProbe:
            httpGet: {path: /metrics, port: metrics}
          resources: {{ toJson .Values.controller.resources }}
          securityContext: {{- include "rackweave.unprivileged" . | nindent 12 }}
      {{- with .Values.caConfigMap }}
          volumeMounts:
            - {name: ca, mountPath: /etc/rackweave/ca, readOnly: true}
      volumes:
        - {name: ca, configMap: {name: {{ quote . }}}}
      {{- end }}
