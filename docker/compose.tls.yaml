# Adds mutual TLS to compose.yaml: see docs/containers.md.

x-replica: &replica
  command: >-
    --tls_cert=/secret/tls.crt --tls_key=/secret/tls.key --tls_client_ca=/secret/ca.crt
    ${HULLCAST_MAPS:+/maps}
  # The whole folder, since a mounted file would not follow a renewal.
  volumes:
    - ../secrets/hullcast:/secret:ro
  healthcheck:
    test:
      - CMD
      - hullcast
      - health
      - --tls_ca=/secret/ca.crt
      - --tls_cert=/secret/tls.crt
      - --tls_key=/secret/tls.key
      - --tls_server_name=hullcast

services:
  replica-1: *replica
  replica-2: *replica
