# You must set `rackweave_url` and `rackweave_wheel`. docs/guides/installing.md explains every variable.
rackweave_constraints: "{{ rackweave_wheel | dirname }}/constraints.txt"
rackweave_enrolment_token: "{{ lookup('ansible.builtin.env', 'ENROLMENT_TOKEN') }}"
rackweave_host: "{{ inventory_hostname }}"
rackweave_settings: {}
rackweave_train: false
rackweave_gpu_decode: false
rackweave_ca_cert: ""
rackweave_prefix: /opt/rackweave
rackweave_python: python3
