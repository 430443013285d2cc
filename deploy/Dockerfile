# From the repository's root: docker build -f deploy/Dockerfile -t weft .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /weft ./daemon/cmd/weft
RUN mkdir -p /folders/tmp /folders/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /weft /usr/local/bin/weft
# Plugins' sockets and spilled rows need /tmp.
COPY --from=build --chown=65532:65532 /folders/ /
USER 65532:65532
ENV HOME=/tmp WEFT_LISTEN=0.0.0.0:7420
WORKDIR /data
VOLUME /data
EXPOSE 7420
ENTRYPOINT ["/usr/local/bin/weft"]
CMD ["serve"]
