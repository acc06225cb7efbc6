groups:
  - name: oriel
    rules:
      - alert: OrielFellBackToTcp
        expr: |
          max by (job, refused, reason) (
            oriel_fallbacks_total > 0
            and on (job, instance)
            (oriel_windows_open{transport="tcp"} > 0 or oriel_tcp_connections > 0)
          )
        labels:
          severity: warning
        annotations:
          summary: "TCP is in use instead of {{ $labels.refused }}: {{ $labels.reason }}"

      - alert: OrielLongLockWaits
        expr: |
          sum by (job, rank, window) (rate(oriel_sync_wait_seconds_sum{wait="lock"}[5m]))
          / sum by (job, rank, window) (rate(oriel_sync_wait_seconds_count{wait="lock"}[5m]))
          > 0.1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Rank {{ $labels.rank }} waits over 100 ms on average for locks on {{ $labels.window }}"

      # The job ends at once, so this looks back.
      - alert: OrielPeerFailed
        expr: max by (job, peer) (max_over_time(oriel_peer_failed[15m])) > 0
        labels:
          severity: critical
        annotations:
          summary: "Rank {{ $labels.peer }} failed, which ended the job"

      - alert: OrielMemlockNearlySpent
        expr: oriel_verbs_registered_bytes / oriel_verbs_memlock_limit_bytes > 0.9
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Rank {{ $labels.rank }} has registered over 90% of its memlock limit; raise ulimit -l"
