{{- if .Values.agent.enabled }}
{{- $labels := include "rackweave.labels" (list . "agent") }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}-agent
  labels: {{- $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      priorityClassName: system-node-critical
      # It must see every process that has a GPU open, and the host's own network cards.
      hostPID: true
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      tolerations:
        - operator: Exists
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: rackweave.io/host, operator: Exists}]
              # A node that has lost its label needs its agent until its GPUs are back.
              - matchExpressions: [{key: rackweave.io/managed, operator: Exists}]
      containers:
        - name: agent
          image: {{ include "rackweave.image" . }}
          # Kubernetes expands $(NAME) in a command, and turns $$ into $.
          command: [python, -c, {{ .Files.Get "files/start_agent.py" | replace "$" "$$" | toJson }}]
          env:
            {{- include "rackweave.clientEnv" . | nindent 12 }}
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - {name: HOSTS, value: {{ toJson .Values.agent.hosts | quote }}}
            - name: ENROLMENT_TOKEN
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.agent.enrolmentSecret }}, key: token, optional: true}
            - {name: RACKWEAVE_DATA_DIR, value: /var/lib/rackweave}
          resources: {{ toJson .Values.agent.resources }}
          securityContext: {privileged: true, runAsUser: 0}
          volumeMounts:
            # A container's own /dev would not show the devices that are attached later.
            - {name: dev, mountPath: /dev}
            - {name: sys, mountPath: /sys}
            # The agent's undo log must outlast the pod, but not a reboot.
            - {name: run, mountPath: /run}
            - {name: data, mountPath: /var/lib/rackweave}
            {{- if .Values.caConfigMap }}
            - {name: ca, mountPath: /etc/rackweave/ca, readOnly: true}
            {{- end }}
      volumes:
        - {name: dev, hostPath: {path: /dev}}
        - {name: sys, hostPath: {path: /sys}}
        - {name: run, hostPath: {path: /run/rackweave-agent, type: DirectoryOrCreate}}
        - {name: data, hostPath: {path: /var/lib/rackweave-agent, type: DirectoryOrCreate}}
        {{- with .Values.caConfigMap }}
        - {name: ca, configMap: {name: {{ quote . }}}}
        {{- end }}
{{- end }}
