# From the project's root: docker build --file deploy/Dockerfile --tag gatepost .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/cli --root /built

# Unbound is in the same image, so that a worker can have a resolver of its own.
FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl unbound \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner 10001 --group 10001 /census
COPY deploy/unbound.conf /etc/unbound/census.conf
COPY --from=build /built/bin/gatepost /usr/local/bin/
USER 10001:10001
WORKDIR /census
ENTRYPOINT ["gatepost"]
