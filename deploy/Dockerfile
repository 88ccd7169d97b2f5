# Build from the root of the module:
#
#   docker build -f deploy/Dockerfile -t lockstep-server .
#
# To referee your own game, pass --build-arg MAIN=./path/to/your/server.
#
# docker stop kills a container after 10 s, which cuts matches and their replays.
# An image cannot ask for longer, so allow for the server's drain when you run it:
#
#   docker run --stop-timeout 630 -p 4433:4433/udp lockstep-server --open --public-address HOST
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG MAIN=./cmd/server
RUN CGO_ENABLED=0 go build -trimpath -o /out/server "$MAIN"

FROM scratch
# The roots by which --token-jwks and --result-url verify an https address.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/server /server
USER 65532:65532
# The server refuses this address until it is given the keys of tokens, or --open.
ENV LOCKSTEP_LISTEN=:4433 LOCKSTEP_LOG_FORMAT=json
# TCP is served with --tcp.
EXPOSE 4433/udp 4433/tcp
ENTRYPOINT ["/server"]
