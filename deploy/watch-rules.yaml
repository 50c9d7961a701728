# Prometheus alert rules for `gatepost watch --metrics`. A problem is confirmed before it shows
# here, so those rules need no `for`.
groups:
  - name: gatepost-watch
    rules:
      - alert: CrawlersGetNoRules
        expr: gatepost_watch_problems{kind=~"site|robots"} > 0
        labels:
          severity: critical
        annotations:
          summary: "Crawlers cannot read the robots.txt of {{ $labels.target }}"
      - alert: CrawlerFilesAreWrong
        expr: gatepost_watch_problems{kind!~"site|robots"} > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.target }} has {{ $value }} open problems of the kind {{ $labels.kind }}"
      - alert: CrawlPolicyChanged
        expr: increase(gatepost_watch_policy_changes_total[1h]) > 0
        labels:
          severity: info
        annotations:
          summary: "What crawlers may do on {{ $labels.target }} has changed"
      - alert: WatchHasStalled
        expr: time() - gatepost_watch_last_round_timestamp_seconds > 3 * gatepost_watch_interval_seconds + 300
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.target }} has not been audited for three intervals"
      - alert: WatchWebhookFails
        expr: gatepost_watch_undelivered_alerts > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The webhook has yet to take {{ $value }} alerts of {{ $labels.target }}"
