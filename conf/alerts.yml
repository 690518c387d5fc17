# Example Prometheus alert rules for muster's /metrics. docs/http.md describes each series.
groups:
  - name: muster-groups
    rules:
      - alert: GroupRebalancesOften
        expr: sum without (cause) (increase(muster_group_rebalances_total[10m])) > 10
        labels: {severity: warning}
        annotations:
          summary: "Group {{ $labels.consumergroup }} keeps rebalancing. `muster explain` says why."

      - alert: GroupStuckRebalancing
        expr: sum without (state, type) (muster_group_state{state!~"Stable|Empty"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Group {{ $labels.consumergroup }} has not been stable for five minutes."

      - alert: GroupFallsBehind
        expr: kafka_consumergroup_lag_sum > 1000 and deriv(kafka_consumergroup_lag_sum[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The lag of {{ $labels.consumergroup }} on {{ $labels.topic }} keeps growing."

      - alert: CommitsFail
        expr: rate(muster_group_request_errors_total{api=~"OffsetCommit|TxnOffsetCommit"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.api }} keeps failing with {{ $labels.error }}."

      - alert: ClientBreaksTheProtocol
        expr: muster_findings{severity="violation"} > 0
        labels: {severity: warning}
        annotations:
          summary: "A client broke the protocol's rules. `muster findings` has the evidence."

  - name: muster-cluster
    rules:
      - alert: PartitionsOffline
        expr: muster_offline_partitions > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} partitions have no leader."

      - alert: PartitionsUnderReplicated
        expr: muster_under_replicated_partitions > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} partitions have a replica out of sync."

      - alert: TransactionsTimeOut
        expr: increase(muster_transactions_total{outcome="timed_out"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A producer abandoned a transaction, which holds up read_committed consumers."

      - alert: DiskSyncsSlowly
        expr: histogram_quantile(0.99, rate(muster_sync_duration_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One in a hundred syncs of the {{ $labels.files }} takes over 250 ms."
