# For `promtool test rules`. Each alert is seen quiet, and then firing.
rule_files: [alerts.yml]

tests:
  - name: the service is down only when every server is
    interval: 1m
    input_series:
      - series: 'up{job="rackweave", instance="a"}'
        values: 0x30
      - series: 'up{job="rackweave", instance="b"}'
        values: 1x10 0x20
    alert_rule_test:
      - {alertname: RackweaveDown, eval_time: 9m}
      - alertname: RackweaveDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No Rackweave server can be scraped."

  - name: a restart is no alarm
    interval: 1m
    input_series:
      - series: 'up{job="rackweave", instance="a"}'
        values: 1 0 0 1x7 0x20
      - series: 'up{job="rackweave", instance="b"}'
        values: 1x30
    alert_rule_test:
      - {alertname: RackweaveServerDown, eval_time: 2m}
      - alertname: RackweaveServerDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: rackweave, instance: a}
            exp_annotations:
              summary: "a is down, or refuses Prometheus's token."

  - name: one server loses the database
    interval: 1m
    input_series:
      - series: 'rackweave_database_up{job="rackweave", instance="a"}'
        values: 1x10 0x20
      - series: 'rackweave_database_up{job="rackweave", instance="b"}'
        values: 1x30
    alert_rule_test:
      - {alertname: RackweaveDatabaseDown, eval_time: 9m}
      - alertname: RackweaveDatabaseDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: rackweave, instance: a}
            exp_annotations:
              summary: "a gets no answer from its database."

  - name: refusals and health checks count neither way
    interval: 1m
    input_series:
      - series: 'rackweave_http_requests_total{job="rackweave", instance="a", route="/v1/hosts", status="200"}'
        values: 0+40x30
      - series: 'rackweave_http_requests_total{job="rackweave", instance="a", route="/v1/hosts", status="409"}'
        values: 0+40x30
      - series: 'rackweave_http_requests_total{job="rackweave", instance="a", route="/v1/hosts", status="500"}'
        values: 0x10 20+20x20
      - series: 'rackweave_http_requests_total{job="rackweave", instance="a", route="/readyz", status="200"}'
        values: 0+900x30
    alert_rule_test:
      - {alertname: RackweaveRequestsFailing, eval_time: 9m}
      - alertname: RackweaveRequestsFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, job: rackweave, instance: a}
            exp_annotations:
              summary: "a fails 20% of its requests."

  - name: reads turn slow
    interval: 1m
    input_series:
      - series: 'rackweave_http_request_duration_seconds_bucket{job="rackweave", instance="a", route="/v1/hosts", method="GET", le="1.0"}'
        values: 0+100x12 1250+50x20
      - series: 'rackweave_http_request_duration_seconds_bucket{job="rackweave", instance="a", route="/v1/hosts", method="GET", le="10.0"}'
        values: 0+100x33
      - series: 'rackweave_http_request_duration_seconds_bucket{job="rackweave", instance="a", route="/v1/hosts", method="GET", le="+Inf"}'
        values: 0+100x33
    alert_rule_test:
      - {alertname: RackweaveRequestsSlow, eval_time: 12m}
      - alertname: RackweaveRequestsSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, job: rackweave, instance: a}
            exp_annotations:
              summary: "a takes over a second for one read in twenty."

  - name: open files near their limit
    interval: 1m
    input_series:
      - series: 'process_open_fds{job="rackweave", instance="a"}'
        values: 500x10 900x20
      - series: 'process_max_fds{job="rackweave", instance="a"}'
        values: 1024x30
    alert_rule_test:
      - {alertname: RackweaveRunningOutOfFiles, eval_time: 9m}
      - alertname: RackweaveRunningOutOfFiles
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: rackweave, instance: a}
            exp_annotations:
              summary: "a nears its limit of open files. Each waiting caller takes one."

  - name: two servers tell of the same three fabrics
    interval: 1m
    input_series:
      - series: 'rackweave_site_fabrics{job="rackweave", instance="a", state="unreachable"}'
        values: 0x10 3x20
      - series: 'rackweave_site_fabrics{job="rackweave", instance="b", state="unreachable"}'
        values: 0x10 3x20
      - series: 'rackweave_site_fabrics{job="rackweave", instance="a", state="reachable"}'
        values: 9x30
    alert_rule_test:
      - {alertname: RackweaveFabricUnreachable, eval_time: 9m}
      - alertname: RackweaveFabricUnreachable
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: rackweave}
            exp_annotations:
              summary: "Fabrics that do not answer: 3. See rackweave fabric list."

  - name: a slow change is not a stuck one
    interval: 1m
    input_series:
      - series: 'rackweave_site_reconciler_overdue_seconds{job="rackweave", instance="a", work="change"}'
        values: 0+60x30
      - series: 'rackweave_site_reconciler_overdue_seconds{job="rackweave", instance="b", work="change"}'
        values: 0+60x30
    alert_rule_test:
      - {alertname: RackweaveReconcilerBehind, eval_time: 10m}
      - alertname: RackweaveReconcilerBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: rackweave, work: change}
            exp_annotations:
              summary: "The oldest change has been due for 20m 0s."

  - name: a host may reboot
    interval: 1m
    input_series:
      - series: 'rackweave_site_agents{job="rackweave", instance="a", state="silent"}'
        values: 1x7 0 2x20
      - series: 'rackweave_site_agents{job="rackweave", instance="b", state="silent"}'
        values: 1x7 0 2x20
    alert_rule_test:
      - {alertname: RackweaveAgentSilent, eval_time: 7m}
      - alertname: RackweaveAgentSilent
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: rackweave}
            exp_annotations:
              summary: "Agents that have gone silent: 2. See rackweave hosts."

  - name: a composition stays degraded
    interval: 1m
    input_series:
      - series: 'rackweave_site_compositions{job="rackweave", instance="a", state="degraded"}'
        values: 0x10 1x20
      - series: 'rackweave_site_compositions{job="rackweave", instance="b", state="degraded"}'
        values: 0x10 1x20
      - series: 'rackweave_site_compositions{job="rackweave", instance="a", state="ready"}'
        values: 9x30
    alert_rule_test:
      - {alertname: RackweaveCompositionDegraded, eval_time: 15m}
      - alertname: RackweaveCompositionDegraded
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: rackweave}
            exp_annotations:
              summary: "Degraded compositions: 1."

  - name: a volume loses a drive
    interval: 1m
    input_series:
      - series: 'rackweave_site_volumes{job="rackweave", instance="a", state="degraded"}'
        values: 0x10 1x20
      - series: 'rackweave_site_volumes{job="rackweave", instance="b", state="degraded"}'
        values: 0x10 1x20
      - series: 'rackweave_site_volumes{job="rackweave", instance="a", state="ready"}'
        values: 9x30
    alert_rule_test:
      - {alertname: RackweaveVolumeAtRisk, eval_time: 9m}
      - alertname: RackweaveVolumeAtRisk
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: rackweave, state: degraded}
            exp_annotations:
              summary: "Volumes that are degraded: 1. See rackweave volume list."

  - name: the mail server stops taking mail
    interval: 1m
    input_series:
      - series: 'rackweave_site_notification_routes{job="rackweave", instance="a", state="failing"}'
        values: 0x10 1x20
    alert_rule_test:
      - {alertname: RackweaveNotificationsFailing, eval_time: 15m}
      - alertname: RackweaveNotificationsFailing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: rackweave}
            exp_annotations:
              summary: "Notification routes that are failing: 1. See rackweave notify list."

  - name: a request waits into its second day
    interval: 1m
    input_series:
      - series: 'rackweave_site_queue_age_seconds{job="rackweave", instance="a"}'
        values: 85800+60x30
      - series: 'rackweave_site_queue_age_seconds{job="rackweave", instance="b"}'
        values: 85800+60x30
    alert_rule_test:
      - {alertname: RackweaveQueueStalled, eval_time: 9m}
      - alertname: RackweaveQueueStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: rackweave}
            exp_annotations:
              summary: "A request has been in the queue for over a day."
