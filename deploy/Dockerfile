# From the project's root: docker build -f deploy/Dockerfile -t graft .
FROM debian:12-slim AS build
WORKDIR /src
COPY deploy/packages.sh deploy/packages.txt deploy/
RUN ["bash", "-c", "source deploy/packages.sh && install_package_lists deploy/packages.txt"]
COPY . .
RUN meson setup build && ninja -C build graftd

FROM debian:12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        curl libarchive13 libhiredis0.14 libjansson4 libmicrohttpd12 libpython3.11 \
        libseccomp2 libsqlite3-0 libssl3 libxxhash0 \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 65534 -g 65534 -m 700 /var/cache/graft
COPY --from=build /src/build/graftd /usr/local/bin/graftd
USER 65534:65534
# This is beyond loopback, so graftd also wants GRAFT_TOKENS or GRAFT_ALLOW_ANONYMOUS.
ENV GRAFT_LISTEN=0.0.0.0:8484 GRAFT_DB=/var/cache/graft/cache.db
VOLUME /var/cache/graft
EXPOSE 8484
HEALTHCHECK --interval=10s --timeout=3s CMD ["curl", "-fsS", "http://127.0.0.1:8484/readyz"]
ENTRYPOINT ["graftd"]
