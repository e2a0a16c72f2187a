# From the project's root: docker build -f docker/Dockerfile -t hullcast .

FROM debian:bookworm-slim AS build
WORKDIR /hullcast
COPY dev .
RUN ./dev setup
COPY CMakeLists.txt .
COPY client client
COPY core core
COPY proto proto
COPY server server
RUN --mount=type=cache,target=/ccache CCACHE_DIR=/ccache ./dev deb

FROM debian:bookworm-slim
# The package names the shared libraries that it needs.
RUN --mount=from=build,source=/hullcast/build/packages,target=/packages \
    apt-get update -qq \
    && apt-get install -qq -y --no-install-recommends /packages/hullcast_*.deb \
    && apt-get clean \
    && rm -r /var/lib/apt/lists/* \
    && mkdir /maps

USER 65532:65532
VOLUME /maps
EXPOSE 50051 9464
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s CMD ["hullcast", "health"]
# These are defaults, which the user's own flags may replace.
ENV FLAGS_listen=0.0.0.0:50051 FLAGS_metrics_listen=0.0.0.0:9464
# The server refuses to start until it is told how clients prove who they are,
# or given --allow_anonymous.
ENTRYPOINT ["hullcast-server", "--fromenv=listen,metrics_listen"]
