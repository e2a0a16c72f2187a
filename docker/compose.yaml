# Two replicas, published on this machine's loopback only.
#
#   docker compose -f docker/compose.yaml up --wait
#   hullcast --server=127.0.0.1:50051,127.0.0.1:50052 maps
#
# Set HULLCAST_MAPS to a folder's absolute path to serve it instead of the built-in maps.

name: hullcast

services:
  hullcast:
    image: hullcast
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
    command: --allow_anonymous ${HULLCAST_MAPS:+/maps}
    deploy:
      replicas: 2
    ports:
      - 127.0.0.1:50051-50052:50051
      - 127.0.0.1:9464-9465:9464
    volumes:
      - ${HULLCAST_MAPS:-no-maps}:/maps:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped
    # Longer than the server's --grace.
    stop_grace_period: 15s

volumes:
  no-maps:
