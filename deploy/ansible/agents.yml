# Installs the agent on the hosts of the group `rackweave_hosts`. See docs/guides/installing.md.
- name: Join hosts to Rackweave
  hosts: rackweave_hosts
  become: true
  gather_facts: false
  roles: [rackweave_agent]
