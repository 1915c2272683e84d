# Prometheus alert rules for kdflow. docs/ops/monitoring.md gives each one's cause and remedy.
# Every worker of a config reports the same gauges, so the rules merge them, and keep configs apart by their labels.
groups:
  - name: kdflow
    rules:
      - alert: KdflowStale
        expr: |
          time() - max by (job, namespace, task_queue, strategy) (kdflow_last_success_timestamp_seconds > 0)
            > max by (job, namespace, task_queue, strategy) (kdflow_stale_after_seconds)
          unless on (job, namespace, task_queue, strategy) kdflow_paused_timestamp_seconds > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.task_queue }}-{{ $labels.strategy }} has had no good sync for {{ $value | humanizeDuration }}.'

      - alert: KdflowNeverLoaded
        expr: |
          max by (job, namespace, task_queue, strategy) (max_over_time(kdflow_last_success_timestamp_seconds[5m])) == 0
          and on (job, namespace, task_queue, strategy) last_over_time(kdflow_stale_after_seconds[5m])
          unless on (job, namespace, task_queue, strategy) max_over_time(kdflow_waiting_until_timestamp_seconds[1d]) > 0
        for: 1d
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.task_queue }}-{{ $labels.strategy }} has a schedule, but no backfill has finished.'

      - alert: KdflowFailing
        expr: max by (job, namespace, task_queue, strategy) (kdflow_failing) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.task_queue }}-{{ $labels.strategy }} is failing. kdflow status says why.'

      - alert: KdflowNoWorker
        expr: |
          group by (job, namespace, task_queue) (last_over_time(kdflow_hub_up[7d]))
          unless group by (job, namespace, task_queue) (kdflow_hub_up)
          or absent_over_time(kdflow_hub_up[7d])
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'No worker of {{ or $labels.task_queue "kdflow" }} is being scraped.'

      - alert: KdflowHubAway
        expr: min by (job, namespace, task_queue) (kdflow_hub_up) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'A worker of {{ $labels.task_queue }} cannot use the hub.'

      - alert: KdflowWebhookFailing
        expr: max by (job, namespace, task_queue) (kdflow_webhook_failing) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The notices of {{ $labels.task_queue }} do not get through to its webhook.'

      - alert: KdflowDeadLetters
        expr: max by (job, namespace, task_queue, strategy) (kdflow_unaccepted_dead_letters) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.task_queue }}-{{ $labels.strategy }} has open dead letters: {{ $value }}.'

      - alert: KdflowForgottenPause
        expr: |
          time() - max by (job, namespace, task_queue, strategy) (kdflow_paused_timestamp_seconds > 0) > 4 * 3600
          unless on (job, namespace, task_queue, strategy) kdflow_paused_until_timestamp_seconds > time()
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.task_queue }}-{{ $labels.strategy }} has been paused for {{ $value | humanizeDuration }}.'
