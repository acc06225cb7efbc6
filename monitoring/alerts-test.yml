# promtool test rules monitoring/alerts-test.yml
rule_files:
  - alerts.yml

evaluation_interval: 1m

tests:
  - name: only a fallback that ends on TCP
    interval: 1m
    input_series:
      - series: oriel_fallbacks_total{job="fell",instance="a",refused="rdma",reason="no device"}
        values: 1x5
      - series: oriel_windows_open{job="fell",instance="a",transport="tcp"}
        values: 1x5
      - series: oriel_windows_open{job="chose",instance="b",transport="tcp"}
        values: 1x5
      - series: oriel_fallbacks_total{job="verbs",instance="c",refused="shm",reason="no room"}
        values: 1x5
      - series: oriel_tcp_connections{job="verbs",instance="c"}
        values: 0x5
    alert_rule_test:
      - eval_time: 2m
        alertname: OrielFellBackToTcp
        exp_alerts:
          - exp_labels: {job: fell, refused: rdma, reason: no device, severity: warning}
            exp_annotations:
              summary: "TCP is in use instead of rdma: no device"

  - name: only the rank whose locks are slow
    interval: 1m
    input_series:
      - series: oriel_sync_wait_seconds_sum{job="j",rank="0",window="grid",wait="lock"}
        values: 0+20x10
      - series: oriel_sync_wait_seconds_count{job="j",rank="0",window="grid",wait="lock"}
        values: 0+100x10
      - series: oriel_sync_wait_seconds_sum{job="j",rank="1",window="grid",wait="lock"}
        values: 0+5x10
      - series: oriel_sync_wait_seconds_count{job="j",rank="1",window="grid",wait="lock"}
        values: 0+100x10
      - series: oriel_sync_wait_seconds_sum{job="j",rank="1",window="grid",wait="fence"}
        values: 0+50x10
      - series: oriel_sync_wait_seconds_count{job="j",rank="1",window="grid",wait="fence"}
        values: 0+1x10
    alert_rule_test:
      - eval_time: 8m
        alertname: OrielLongLockWaits
        exp_alerts:
          - exp_labels: {job: j, rank: "0", window: grid, severity: warning}
            exp_annotations:
              summary: Rank 0 waits over 100 ms on average for locks on grid

  - name: one scrape of a failure is enough, for a while
    interval: 1m
    input_series:
      - series: oriel_peer_failed{job="j",rank="0",peer="2"}
        values: _ _ 1 stale
    alert_rule_test:
      - eval_time: 1m
        alertname: OrielPeerFailed
        exp_alerts: []
      - eval_time: 10m
        alertname: OrielPeerFailed
        exp_alerts:
          - exp_labels: {job: j, peer: "2", severity: critical}
            exp_annotations:
              summary: Rank 2 failed, which ended the job
      - eval_time: 20m
        alertname: OrielPeerFailed
        exp_alerts: []

  - name: only the rank that is near its limit
    interval: 1m
    input_series:
      - series: oriel_verbs_registered_bytes{rank="0"}
        values: 95x5
      - series: oriel_verbs_memlock_limit_bytes{rank="0"}
        values: 100x5
      - series: oriel_verbs_registered_bytes{rank="1"}
        values: 85x5
      - series: oriel_verbs_memlock_limit_bytes{rank="1"}
        values: 100x5
    alert_rule_test:
      - eval_time: 3m
        alertname: OrielMemlockNearlySpent
        exp_alerts:
          - exp_labels: {rank: "0", severity: warning}
            exp_annotations:
              summary: Rank 0 has registered over 90% of its memlock limit; raise ulimit -l
