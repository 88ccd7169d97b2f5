# Takes one ready server out of the fleet:
#
#   kubectl create -f deploy/allocation.yaml -o yaml
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: lockstep
