# Installs the agent on the hosts of the group `rackweave_hosts`. See docs/installing.md.
- name: Join hosts to Rackweave
  hosts: rackweave_hosts
  become: true
  gather_facts: false
  roles: [rackweave_agent]
