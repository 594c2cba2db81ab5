{{- if .Values.server.enabled }}
{{- $labels := include "rackweave.labels" (list . "server") }}
{{- $name := printf "%s-server" .Release.Name }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.server.nodeSelector }}
      tolerations: {{- include "rackweave.tolerations" .Values.server.tolerations | nindent 8 }}
      terminationGracePeriodSeconds: 35
      # By default, each start would make the private files on the volume readable by the group.
      securityContext: {fsGroup: 10001, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: server
          image: {{ include "rackweave.image" . }}
          command: [rackweave, serve, --host, 0.0.0.0, --port, "8700"]
          envFrom:
            - secretRef: {name: {{ quote .Values.server.envSecret }}}
          env:
            # A folder that the server makes, and so owns.
            - {name: RACKWEAVE_DATA_DIR, value: /var/lib/rackweave/data}
          ports:
            - {name: http, containerPort: 8700}
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources: {{ toJson .Values.server.resources }}
          securityContext: {{- include "rackweave.unprivileged" . | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rackweave}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.server.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.server.storage }}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: http, port: 8700, targetPort: http}
{{- end }}
