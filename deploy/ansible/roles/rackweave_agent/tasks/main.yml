- name: Make a folder for the files to install from
  ansible.builtin.file:
    path: "{{ rackweave_prefix }}/dist"
    state: directory
    mode: "0755"

- name: Copy the wheel, the pinned versions and the certificate authority
  ansible.builtin.copy:
    src: "{{ item }}"
    dest: "{{ rackweave_prefix }}/dist/{{ item | basename }}"
    mode: "0644"
  loop: "{{ [rackweave_wheel, rackweave_constraints, rackweave_ca_cert] | select }}"
  register: rackweave_copies

# The record is written last, so a run that fails halfway is taken up by the next.
- name: See whether these files are the ones that were installed
  ansible.builtin.copy: &record
    content: |
      {{ rackweave_copies.results[0].checksum }} {{ rackweave_copies.results[1].checksum }}
      extras={{ rackweave_extras }}
    dest: "{{ rackweave_prefix }}/dist/installed"
    mode: "0644"
  check_mode: true
  register: rackweave_record

- name: Install Rackweave
  when: rackweave_record is changed
  block:
    # pip would skip a new wheel that has the old one's version, so it is forced. The umask lets
    # jobs, which do not run as root, read what is installed.
    - name: Install the wheel, and restart an agent that is running
      ansible.builtin.shell: |
        set -e
        umask 022
        cd {{ rackweave_prefix | quote }}
        wheel=dist/{{ rackweave_wheel | basename | quote }}
        [ -x bin/pip ] || {{ rackweave_python | quote }} -m venv .
        bin/pip install --quiet --force-reinstall --no-deps "$wheel"
        bin/pip install --quiet --constraint dist/{{ rackweave_constraints | basename | quote }} \
            "${wheel}{{ rackweave_extras }}"
        if systemctl is-active --quiet rackweave-agent; then systemctl restart rackweave-agent; fi
      changed_when: true

    - name: Record what is installed
      ansible.builtin.copy: *record

# `no_log` keeps the token out of Ansible's output and the host's log. It would hide an error too,
# so the next task shows that.
- name: Join
  ansible.builtin.command:
    argv: >-
      {{ [rackweave_prefix ~ '/bin/rackweave', 'join', rackweave_url, '--json', '--host', rackweave_host]
         + (['--ca-cert', rackweave_prefix ~ '/dist/' ~ rackweave_ca_cert | basename] if rackweave_ca_cert else [])
         + rackweave_settings.items() | map('join', '=') | map('regex_replace', '^', '--set=') | list }}
    stdin: "{{ rackweave_enrolment_token }}\n"
    expand_argument_vars: false
  no_log: true
  register: rackweave_join
  failed_when: false
  changed_when: rackweave_join.rc | default(1) == 0 and (rackweave_join.stdout | from_json).changed

- name: Say why the host did not join
  ansible.builtin.fail:
    msg: "{{ rackweave_join.stderr | default('') or rackweave_join.msg }}"
  when: not ansible_check_mode and rackweave_join.rc | default(1) != 0
