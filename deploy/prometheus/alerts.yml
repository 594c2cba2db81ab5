# Every server reports the same rackweave_site_* series, so they are combined with max, never sum.
groups:
  - name: rackweave-servers
    rules:
      - alert: RackweaveDown
        expr: absent(up{job="rackweave"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No Rackweave server can be scraped.

      - alert: RackweaveServerDown
        expr: up{job="rackweave"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is down, or refuses Prometheus's token."

      - alert: RackweaveDatabaseDown
        expr: rackweave_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no answer from its database."

      # A 502 is a fabric's failure, which has its own alert.
      - alert: RackweaveRequestsFailing
        expr: |
          sum by (job, instance) (rate(rackweave_http_requests_total{route=~"/v1/.*", status=~"500|503"}[5m]))
            / sum by (job, instance) (rate(rackweave_http_requests_total{route=~"/v1/.*"}[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} fails {{ $value | humanizePercentage }} of its requests."

      # Only reads: registering a fabric, for one, takes as long as the fabric does.
      - alert: RackweaveRequestsSlow
        expr: |
          histogram_quantile(0.95, sum by (job, instance, le) (
            rate(rackweave_http_request_duration_seconds_bucket{route=~"/v1/.*", method="GET"}[5m])
          )) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes over a second for one read in twenty."

      - alert: RackweaveRunningOutOfFiles
        expr: process_open_fds{job="rackweave"} / process_max_fds{job="rackweave"} > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} nears its limit of open files. Each waiting caller takes one."

  - name: rackweave-site
    rules:
      - alert: RackweaveFabricUnreachable
        expr: max by (job) (rackweave_site_fabrics{state="unreachable"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Fabrics that do not answer: {{ $value }}. See rackweave fabric list."

      # Well past the time that a slow reprogram takes.
      - alert: RackweaveReconcilerBehind
        expr: max by (job, work) (rackweave_site_reconciler_overdue_seconds) > 600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The oldest {{ $labels.work }} has been due for {{ $value | humanizeDuration }}."

      - alert: RackweaveAgentSilent
        expr: max by (job) (rackweave_site_agents{state="silent"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Agents that have gone silent: {{ $value }}. See rackweave hosts."

      - alert: RackweaveCompositionDegraded
        expr: max by (job) (rackweave_site_compositions{state="degraded"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Degraded compositions: {{ $value }}."

      - alert: RackweaveVolumeAtRisk
        expr: max by (job, state) (rackweave_site_volumes{state=~"degraded|unavailable"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Volumes that are {{ $labels.state }}: {{ $value }}. See rackweave volume list."

      - alert: RackweaveNotificationsFailing
        expr: max by (job) (rackweave_site_notification_routes{state="failing"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Notification routes that are failing: {{ $value }}. See rackweave notify list."

      - alert: RackweaveQueueStalled
        expr: max by (job) (rackweave_site_queue_age_seconds) > 86400
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A request has been in the queue for over a day.
