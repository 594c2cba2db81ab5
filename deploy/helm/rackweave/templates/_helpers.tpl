{{/* The labels of one component's objects. Takes a list of the root and the component's name. */}}
{{- define "rackweave.labels" -}}
app.kubernetes.io/name: rackweave
app.kubernetes.io/instance: {{ (first .).Release.Name }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "rackweave.image" -}}
{{ required "set image: build it with `docker build --build-arg EXTRAS='[kubernetes]' .`" .Values.image | quote }}
{{- end }}

{{/* How the controller and the agent find the service. */}}
{{- define "rackweave.clientEnv" -}}
- name: RACKWEAVE_URL
{{- if and .Values.server.enabled (not .Values.url) }}
  value: http://{{ .Release.Name }}-server.{{ .Release.Namespace }}.svc:8700
{{- else }}
  value: {{ required "set url to the Rackweave service's address, or set server.enabled" .Values.url | quote }}
{{- end }}
{{- if .Values.caConfigMap }}
- {name: RACKWEAVE_CA_CERT, value: /etc/rackweave/ca/ca.crt}
{{- end }}
{{- end }}

{{- define "rackweave.unprivileged" -}}
runAsNonRoot: true
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* Our own pods must be able to start on a node that the controller has tainted. */}}
{{- define "rackweave.tolerations" -}}
- {key: rackweave.io/resizing, operator: Exists}
- {key: rackweave.io/reserved, operator: Exists}
{{- range . }}
- {{ toJson . }}
{{- end }}
{{- end }}
