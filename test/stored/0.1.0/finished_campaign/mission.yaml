vehicle:
  name: box150
  frame: flu
  mass: 150
  size: [0.8, 0.6, 0.4]
  volume: 0.192
  centre_of_buoyancy: [0, 0, 0.05]
  hydrodynamics:
    model: ellipsoid
    fluidcoef: [3.116, 1.124, 1.536, 0.108, 0.4]
  thrusters:
  - name: front_right
    position: [0.1013, -0.0721, -0.0552]
    direction: [1, 1, 0]
    max_forward: 530.4
  - name: front_left
    position: [0.1013, 0.0721, -0.0552]
    direction: [1, -1, 0]
    max_forward: 530.4
  - name: rear_right
    position: [-0.1013, -0.0721, -0.0552]
    direction: [-1, 1, 0]
    max_forward: 530.4
  - name: rear_left
    position: [-0.1013, 0.0721, -0.0552]
    direction: [-1, -1, 0]
    max_forward: 530.4
  - name: lift_front_right
    position: [0.0779, -0.1415, 0]
    direction: [0, 0, 1]
    max_forward: 530.4
  - name: lift_front_left
    position: [0.0779, 0.1415, 0]
    direction: [0, 0, 1]
    max_forward: 530.4
  - name: lift_rear_right
    position: [-0.0779, -0.1415, 0]
    direction: [0, 0, 1]
    max_forward: 530.4
  - name: lift_rear_left
    position: [-0.0779, 0.1415, 0]
    direction: [0, 0, 1]
    max_forward: 530.4
  tables: {}
area_width: 10
area_height: 4
lane_spacing: 8
swath_width: 4
grid_resolution: 0.5
target_depth: -5
cruise_speed: 1.0
area: null
requirements: {coverage: 0.99}
timeout_seconds: 45
