# Two replicas, published on this machine's loopback only.
#
#   docker compose -f docker/compose.yaml up --wait
#   hullcast --server=127.0.0.1:50051,127.0.0.1:50052 maps
#
# Set HULLCAST_MAPS to a folder's absolute path to serve it instead of the built-in maps.

name: hullcast

x-replica: &replica
  image: hullcast
  command: --allow_anonymous ${HULLCAST_MAPS:+/maps}
  volumes:
    - ${HULLCAST_MAPS:-no-maps}:/maps:ro
  # For other services, this one name resolves to both replicas.
  networks:
    default: {aliases: [hullcast]}
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  restart: unless-stopped
  # Longer than the server's --grace.
  stop_grace_period: 15s

# A service for each replica, since replicas of one service can clash over a range of ports.
services:
  replica-1:
    <<: *replica
    pull_policy: build
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports: [127.0.0.1:50051:50051, 127.0.0.1:9464:9464]
  replica-2:
    <<: *replica
    # It runs the image that the first one builds.
    pull_policy: never
    depends_on: [replica-1]
    ports: [127.0.0.1:50052:50051, 127.0.0.1:9465:9464]

volumes:
  no-maps:
