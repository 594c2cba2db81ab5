# A sample. See docs/guides/monitoring.md.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: rackweave # The rules look for this name.
    authorization:
      # rackweave token create prometheus --role viewer > rackweave-token
      credentials_file: rackweave-token
    # For servers with TLS:
    # scheme: https
    # tls_config: {ca_file: site-ca.pem}
    static_configs:
      # Each server by its own address. Through a proxy, their counters would be mixed up.
      - targets: ["replica-1:8700", "replica-2:8700"]
