# Add this job to your Prometheus, and mount the token of the Secret deskhand-metrics there.
scrape_configs:
  - job_name: deskhand
    scrape_interval: 10s
    authorization:
      credentials_file: /etc/prometheus/deskhand/token
    dns_sd_configs:
      - {names: [gateways.deskhand.svc.cluster.local], type: A, port: 8722, refresh_interval: 10s}
