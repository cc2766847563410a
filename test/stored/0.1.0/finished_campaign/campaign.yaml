format: 1
mission: mission.yaml
runs: 12
seed: 0
vary:
  current.speed:
    uniform: [0, 1.2]
  cruise_speed:
    uniform: [0.4, 1.0]
go_threshold: 0.95
