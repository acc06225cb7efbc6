# For a job started with --metrics-port 9400. On a cluster, put rank 0's host in the URL.
global:
  # After a failure the other ranks serve metrics for 1.5 s more, which a longer interval may miss.
  scrape_interval: 1s
  evaluation_interval: 1s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: oriel
    http_sd_configs:
      - url: http://127.0.0.1:9400/targets
        refresh_interval: 2s
