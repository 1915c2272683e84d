# Run by `npm test`, or by: promtool test rules monitoring/alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: a strategy goes stale once for all its workers, unless it is fresh, paused, manual or in another config
    interval: 1m
    input_series:
      - { series: 'kdflow_last_success_timestamp_seconds{task_queue="a",strategy="s",instance="1"}', values: 60x60 }
      - { series: 'kdflow_last_success_timestamp_seconds{task_queue="a",strategy="s",instance="2"}', values: 60x60 }
      - { series: 'kdflow_stale_after_seconds{task_queue="a",strategy="s",instance="1"}', values: 1800x60 }
      - { series: 'kdflow_stale_after_seconds{task_queue="a",strategy="s",instance="2"}', values: 1800x60 }
      - { series: 'kdflow_paused_timestamp_seconds{task_queue="a",strategy="s",instance="1"}', values: 0x60 }
      - { series: 'kdflow_last_success_timestamp_seconds{task_queue="b",strategy="s"}', values: 1+60x60 }
      - { series: 'kdflow_stale_after_seconds{task_queue="b",strategy="s"}', values: 1800x60 }
      - { series: 'kdflow_last_success_timestamp_seconds{task_queue="c",strategy="s"}', values: 60x60 }
      - { series: 'kdflow_stale_after_seconds{task_queue="c",strategy="s"}', values: 1800x60 }
      - { series: 'kdflow_paused_timestamp_seconds{task_queue="c",strategy="s"}', values: 60x60 }
      - { series: 'kdflow_last_success_timestamp_seconds{task_queue="a",strategy="manual"}', values: 60x60 }
    alert_rule_test:
      - { eval_time: 30m, alertname: KdflowStale }
      - eval_time: 41m
        alertname: KdflowStale
        exp_alerts:
          - exp_labels: { severity: critical, task_queue: a, strategy: s }
            exp_annotations: { summary: a-s has had no good sync for 40m 0s. }

  - name: a first backfill has a day, and a pause four hours
    interval: 1m
    input_series:
      - { series: 'kdflow_last_success_timestamp_seconds{task_queue="a",strategy="new"}', values: 0x1500 }
      - { series: 'kdflow_stale_after_seconds{task_queue="a",strategy="new"}', values: 1800x1500 }
      - { series: 'kdflow_paused_timestamp_seconds{task_queue="a",strategy="new"}', values: 0x1500 }
      - { series: 'kdflow_last_success_timestamp_seconds{task_queue="a",strategy="manual"}', values: 0x1500 }
      - { series: 'kdflow_paused_timestamp_seconds{task_queue="a",strategy="s"}', values: 3600x1500 }
      # A backfill that waits for each night's heavy hours, and a pause that has an end.
      - { series: 'kdflow_last_success_timestamp_seconds{task_queue="a",strategy="big"}', values: 0x1500 }
      - { series: 'kdflow_stale_after_seconds{task_queue="a",strategy="big"}', values: 1800x1500 }
      - { series: 'kdflow_waiting_until_timestamp_seconds{task_queue="a",strategy="big"}', values: 72000x1200 0x300 }
      - { series: 'kdflow_paused_timestamp_seconds{task_queue="a",strategy="timed"}', values: 3600x1500 }
      - { series: 'kdflow_paused_until_timestamp_seconds{task_queue="a",strategy="timed"}', values: 86400x1500 }
      - { series: 'kdflow_paused_until_timestamp_seconds{task_queue="a",strategy="s"}', values: 0x1500 }
      - { series: 'kdflow_waiting_until_timestamp_seconds{task_queue="a",strategy="new"}', values: 0x1500 }
    alert_rule_test:
      - { eval_time: 23h, alertname: KdflowStale }
      - { eval_time: 23h, alertname: KdflowNeverLoaded }
      - eval_time: 25h
        alertname: KdflowNeverLoaded
        exp_alerts:
          - exp_labels: { severity: warning, task_queue: a, strategy: new }
            exp_annotations: { summary: 'a-new has a schedule, but no backfill has finished.' }
      - { eval_time: 4h, alertname: KdflowForgottenPause }
      - eval_time: 6h
        alertname: KdflowForgottenPause
        exp_alerts:
          - exp_labels: { severity: warning, task_queue: a, strategy: s }
            exp_annotations: { summary: a-s has been paused for 5h 0m 0s. }

  - name: failures and dead letters that last
    interval: 1m
    input_series:
      - { series: 'kdflow_failing{task_queue="a",strategy="s"}', values: 0 1 1 0x10 1x40 }
      - { series: 'kdflow_unaccepted_dead_letters{task_queue="a",strategy="s"}', values: 3x60 }
      - { series: 'kdflow_unaccepted_dead_letters{task_queue="b",strategy="s"}', values: 0x60 }
    alert_rule_test:
      - { eval_time: 2m, alertname: KdflowFailing }
      - eval_time: 30m
        alertname: KdflowFailing
        exp_alerts:
          - exp_labels: { severity: critical, task_queue: a, strategy: s }
            exp_annotations: { summary: a-s is failing. kdflow status says why. }
      - eval_time: 40m
        alertname: KdflowDeadLetters
        exp_alerts:
          - exp_labels: { severity: warning, task_queue: a, strategy: s }
            exp_annotations: { summary: 'a-s has open dead letters: 3.' }

  - name: one config loses its last worker, while another loses one of two, and then its hub
    interval: 1m
    input_series:
      - { series: 'kdflow_hub_up{task_queue="a",instance="1"}', values: 1x10 stale }
      - { series: 'kdflow_hub_up{task_queue="b",instance="2"}', values: 1x10 stale }
      - { series: 'kdflow_hub_up{task_queue="b",instance="3"}', values: 1x20 0x20 }
    alert_rule_test:
      - { eval_time: 12m, alertname: KdflowNoWorker }
      - { eval_time: 20m, alertname: KdflowHubAway }
      - eval_time: 30m
        alertname: KdflowNoWorker
        exp_alerts:
          - exp_labels: { severity: critical, task_queue: a }
            exp_annotations: { summary: No worker of a is being scraped. }
      - eval_time: 30m
        alertname: KdflowHubAway
        exp_alerts:
          - exp_labels: { severity: critical, task_queue: b }
            exp_annotations: { summary: A worker of b cannot use the hub. }

  - name: a webhook that refuses notices
    interval: 1m
    input_series:
      - { series: 'kdflow_webhook_failing{task_queue="a",instance="1"}', values: 0x10 1x10 }
    alert_rule_test:
      - { eval_time: 10m, alertname: KdflowWebhookFailing }
      - eval_time: 20m
        alertname: KdflowWebhookFailing
        exp_alerts:
          - exp_labels: { severity: warning, task_queue: a }
            exp_annotations: { summary: The notices of a do not get through to its webhook. }

  - name: no worker was ever scraped
    interval: 1m
    alert_rule_test:
      - eval_time: 10m
        alertname: KdflowNoWorker
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No worker of kdflow is being scraped. }
