# See docs/guides/kubernetes.md.

# Required. Build it from the Dockerfile, with --build-arg EXTRAS='[kubernetes]'.
image: ""
imagePullSecrets: []

# The Rackweave service. Required, unless this chart runs the server.
url: ""
# A ConfigMap whose key `ca.crt` is the certificate to trust for it.
caConfigMap: ""

controller:
  # A Secret whose key `token` is a member's token.
  tokenSecret: rackweave-controller
  replicas: 2
  # How long a node keeps GPUs that no pod has.
  idle: 30s
  # More flags of `rackweave kubernetes run`.
  extraArgs: []
  metricsPort: 9400
  resources:
    requests: {cpu: 50m, memory: 128Mi}
  nodeSelector: {}
  tolerations: []

agent:
  # Turn this off if the hosts run the agent under systemd.
  enabled: true
  # A Secret whose key `token` is an enrolment token. A node needs it only until it has joined.
  enrolmentSecret: rackweave-enrolment
  # The host's name in Rackweave, for each node whose own name is different: {gpu-1: host-1}
  hosts: {}
  resources:
    requests: {cpu: 20m, memory: 128Mi}

server:
  enabled: false
  # A Secret whose keys become the server's environment. It must have RACKWEAVE_ADMIN_TOKEN.
  # With RACKWEAVE_DATABASE_URL the server uses PostgreSQL, and otherwise SQLite on its volume.
  envSecret: rackweave-server
  storage: 10Gi
  storageClassName: ""
  resources:
    requests: {cpu: 250m, memory: 512Mi}
  nodeSelector: {}
  tolerations: []
