# From the root of the source tree: docker build -f conf/Dockerfile -t muster .
FROM debian:12-slim AS build
COPY conf/install-packages /usr/local/bin/
RUN install-packages build
COPY . /source
RUN make -C /source -j"$(nproc)" static && mkdir /data

FROM scratch
COPY --from=build /source/build/static/muster /muster
COPY --from=build /source/LICENSE /source/build/THIRD-PARTY-NOTICES /
COPY --from=build --chown=65534:65534 /data /data
USER 65534:65534
VOLUME /data
EXPOSE 9092 9192
ENTRYPOINT ["/muster", "--host", "0.0.0.0"]
CMD ["--data-dir", "/data"]
