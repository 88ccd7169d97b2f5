# Before applying this, name your image and your page below, and store the two keys:
#
#   kubectl create secret generic lockstep --from-file=token.key --from-file=fleet.key
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: lockstep
spec:
  replicas: 2
  scheduling: Packed
  # An update replaces only the servers that are not allocated. The others finish their matches.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 4433
          protocol: TCPUDP # one number for both
      health:
        initialDelaySeconds: 5
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9100"
        spec:
          # Longer than LOCKSTEP_GRACE, so that a drain is never cut short.
          terminationGracePeriodSeconds: 630
          securityContext:
            # The image's group, so that the server can read its key, and write
            # to a volume for replays.
            fsGroup: 65532
          containers:
            - name: server
              image: lockstep-server
              env:
                - name: LOCKSTEP_AGONES
                  value: "true"
                - name: LOCKSTEP_LISTEN
                  value: ":4433"
                # WebSocket, for players whose network blocks UDP.
                - name: LOCKSTEP_TCP
                  value: "true"
                - name: LOCKSTEP_METRICS
                  value: ":9100"
                - name: LOCKSTEP_GRACE
                  value: "10m"
                - name: LOCKSTEP_TOKEN_KEY
                  value: "/secrets/token.key"
                # Matches outlive their pod. On a node's drain or a crash, clients ask your
                # backend for another allocation: see docs/failover.md.
                - name: LOCKSTEP_FLEET_KEY
                  value: "/secrets/fleet.key"
                # With your backend's public keys, the server needs no token key:
                # - {name: LOCKSTEP_TOKEN_JWKS, value: "https://id.example.com/jwks.json"}
                # - {name: LOCKSTEP_TOKEN_ISSUER, value: "https://id.example.com"}
                # - {name: LOCKSTEP_TOKEN_AUDIENCE, value: "game"}
                # To have results posted, add result.key to the secret:
                # - {name: LOCKSTEP_RESULT_URL, value: "https://api.example.com/results"}
                # - {name: LOCKSTEP_RESULT_KEY, value: "/secrets/result.key"}
                # The pages that may connect, with commas between them. Remove it
                # if no player uses a browser.
                - name: LOCKSTEP_ORIGIN
                  value: "https://play.example.com"
              resources:
                requests:
                  cpu: 500m
                  memory: 256Mi
                limits:
                  memory: 1Gi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
              volumeMounts:
                - name: secrets
                  mountPath: /secrets
                  readOnly: true
          volumes:
            - name: secrets
              secret:
                secretName: lockstep
                defaultMode: 0440
