# SPDX-License-Identifier: GPL-2.0
#
# Prometheus rules for nhm-uncore-exporter. None depends on the name of the scrape job.

groups:
  - name: nhm-uncore
    rules:
      # For each pod, and each container or unit outside pods. A pod's own cgroup has all that its
      # containers read, so those are added up only where CGROUPS leaves it out.
      - record: name:nhm_uncore_dram_read_bytes:rate5m
        expr: |
          sum by (job, instance, name) (
            rate(nhm_uncore_event_total{event="task_dram_bytes"}[5m])
            * on (job, instance, target) group_left (name) (
              label_join(
                nhm_uncore_cgroup_info{pod!="", container=""}
                or on (job, instance, namespace, pod) nhm_uncore_cgroup_info{pod!=""},
                "name", "/", "namespace", "pod")
              or label_join(nhm_uncore_cgroup_info{pod=""}, "name", "", "container", "systemd_unit")
            )
          )

      # The reader is no label, or the wait would start again whenever another took its place.
      - alert: NhmUncoreMemorySaturated
        expr: |
          rate(nhm_uncore_event_total{event="mem_near_peak_share_num"}[5m])
          / ignoring (event) rate(nhm_uncore_event_total{event="mem_near_peak_share_den"}[5m]) > 50
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            The memory of socket {{ $labels.socket }} of {{ $labels.instance }} is at 80% of its
            peak or more for {{ $value | printf "%.0f" }}% of the time
          description: >-
            {{ range printf "topk(1, name:nhm_uncore_dram_read_bytes:rate5m{job=%q, instance=%q} > 0)"
            $labels.job $labels.instance | query }}Of all in CGROUPS, {{ .Labels.name }} reads the
            most on this machine: {{ .Value | humanize }}B/s. {{ end }}'nhm-uncore top --pods' says
            who reads from this socket.

      - alert: NhmUncoreExporterDown
        expr: up == 0 and on (job, instance) last_over_time(nhm_uncore_module_loaded[1d])
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} no longer serves its counters"
          description: See 'systemctl status nhm-uncore-exporter nhm-uncore-collector'.

      - alert: NhmUncorePageStale
        expr: time() - nhm_uncore_collector_timestamp_seconds > 120
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The textfile of {{ $labels.instance }} is no longer updated"
          description: Its counters look idle. See 'journalctl -u nhm-uncore-collector', and check the clock.

      - alert: NhmUncoreNotCounting
        expr: nhm_uncore_collector_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot count for {{ $labels.target }}"
          description: The reason is in 'journalctl -u nhm-uncore-collector'.

      - alert: NhmUncoreModuleGone
        expr: nhm_uncore_module_loaded == 0 and max_over_time(nhm_uncore_module_loaded[1d]) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "nhm_uncore is no longer loaded on {{ $labels.instance }}"
          description: After a kernel upgrade it may not have been built. Run 'nhm-uncore status'.

      - alert: NhmUncoreCountsIncomplete
        expr: avg_over_time(nhm_uncore_counted_ratio{target=""}[1m]) < 0.9
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.event }} is not counted all the time on socket {{ $labels.socket }} of {{ $labels.instance }}"
          description: Another tool has taken counters, or too many events are chosen.

      - alert: NhmUncoreCgroupsLeftOut
        expr: nhm_uncore_collector_cgroups_left_out > 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "{{ $value }} cgroups of {{ $labels.instance }} are not counted"
          description: >-
            CGROUPS in /etc/default/nhm-uncore-exporter matches too many, or names that are not UTF-8.

      # The floor of 1 GB/s keeps an idle machine quiet. A socket that is offline has no series.
      - alert: NhmUncoreMemoryTrafficLopsided
        expr: |
          (max without (socket) (rate(nhm_uncore_event_total{event="mem_bytes"}[5m])) > 1e9)
          > 4 * min without (socket) (
            rate(nhm_uncore_event_total{event="mem_bytes"}[5m]) and nhm_uncore_event_total{event="mem_bytes"}
          )
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "One socket of {{ $labels.instance }} has four times the memory traffic of another"
          description: Memory may be on one NUMA node. 'nhm-uncore mem' shows how much of it is remote.
