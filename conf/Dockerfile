# From the root of the source tree: docker build -f conf/Dockerfile -t muster .
FROM debian:13-slim AS build
COPY conf/install-packages /usr/local/bin/
RUN install-packages build
COPY . /source
RUN make -C /source -j"$(nproc)" image-files && mkdir /data

FROM scratch
COPY --from=build /source/build/image /
COPY --from=build --chown=65534:65534 /data /data
USER 65534:65534
VOLUME /data
EXPOSE 9092 9192
# No options here: arguments would replace a CMD, and subcommands would refuse the entry point's.
ENV MUSTER_LISTEN_HOST=0.0.0.0
ENTRYPOINT ["/muster"]
