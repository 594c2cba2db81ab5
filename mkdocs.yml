site_name: Rackweave
site_dir: service/rackweave/console/manual_pages
# Plain .html files need no redirects, so they work under any path and straight from a folder.
use_directory_urls: false
exclude_docs: |
  *.py
  *.map
  __pycache__/
  assets/javascripts/lunr/
validation:
  anchors: warn
  omitted_files: warn
theme:
  name: material
  font: false  # The fonts would come from the internet.
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
extra:
  generator: false
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
nav:
  - Home: index.md
  - Tutorials:
      - Your first job: tutorials/first-job.md
      - Your first site: tutorials/first-site.md
  - Guides:
      - Train:
          - Sign in: guides/sign-in.md
          - Run your own script: guides/jobs.md
          - Write a script: guides/job-scripts.md
          - Choose a machine: guides/advice.md
          - See how a script scales: guides/script-sweeps.md
          - Share a data set: guides/volumes.md
      - Hold a machine:
          - Compose and release: guides/composing.md
          - Log in to a node: guides/logins.md
          - Leases, quotas and the queue: guides/queue.md
          - Reserve GPUs: guides/reservations.md
          - Data on drives: guides/drives.md
          - Pooled memory: guides/memory.md
          - Compositions in a file: guides/apply.md
      - Measure:
          - Run a benchmark: guides/benchmarks.md
          - Benchmark with your data: guides/benchmark-data.md
          - Compare machines: guides/experiments.md
          - Estimate speed: guides/estimates.md
          - Find a faulty GPU: guides/checking-gpus.md
      - Set up a site:
          - Install: guides/installing.md
          - Liqid: guides/liqid.md
          - Redfish: guides/redfish.md
          - Try a fabric: guides/trials.md
          - Share a fabric with others: guides/sharing.md
          - People and projects: guides/people.md
          - Notifications: guides/notifications.md
          - The set-up in a file: guides/site-file.md
          - Slurm: guides/slurm.md
          - Kubernetes: guides/kubernetes.md
          - The simulator: guides/simulator.md
      - Set up hosts:
          - Set up a host: guides/hosts.md
          - Allow jobs: guides/job-hosts.md
          - Allow logins: guides/login-hosts.md
          - Prepare for benchmarks: guides/benchmark-hosts.md
          - Serve volumes: guides/storage-hosts.md
      - Run a site:
          - The console: guides/console.md
          - Search and history: guides/search.md
          - Idle GPUs and costs: guides/usage.md
          - Spreadsheets: guides/sheets.md
          - Monitor: guides/monitoring.md
          - Run and upgrade: guides/operating.md
          - Back up and restore: guides/backup.md
          - Several servers: guides/replicas.md
      - Program:
          - The Python client and the API: guides/api.md
          - Webhooks: guides/webhooks.md
          - Write a driver: guides/drivers.md
      - Get help:
          - Troubleshooting: guides/troubleshooting.md
          - Support bundles: guides/support.md
  - Concepts:
      - How Rackweave works: concepts/overview.md
      - How devices are chosen: concepts/placement.md
      - How the queue decides: concepts/queue-order.md
      - What the agent does: concepts/agent.md
      - How a storage host works: concepts/storage-internals.md
      - Security: concepts/security.md
      - Architecture: concepts/architecture.md
      - Glossary: concepts/glossary.md
  - Reference:
      - Using it:
          - Commands: reference/commands.md
          - Help and exit codes: reference/command-line.md
          - Settings: reference/settings.md
          - Errors: reference/errors.md
          - API conventions and limits: reference/api-conventions.md
          - YAML and JSON files: reference/files.md
          - Writing times: reference/times.md
          - Slurm settings: reference/slurm-settings.md
      - Measuring:
          - Benchmark workloads: reference/workloads.md
          - A benchmark's result: reference/benchmark-results.md
          - Bundled suites: reference/suites.md
          - A sweep's report: reference/sweep-reports.md
          - An estimate's fields: reference/estimate-fields.md
          - The planner: reference/planner.md
          - Performance: reference/performance.md
