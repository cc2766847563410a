format: 1
water_density: 1000.0
area:
  file: area.geojson
  holes: []
  origin_deg: [50.000054, -4.999888]
  open_water: [2]
standoff: 1.0
launch: [-4.0, -3.0]
seabed: {slope_deg: 0.0, slope_heading_deg: 0.0, file: seabed.tif, datum_offset: 0.0}
tide: {file: tide.csv, zone: Europe/London, start: '2027-06-01T01:30:00+01:00'}
target_altitude: 2.0
sonar: {type: multibeam, opening_deg: 120.0, nadir_gap_deg: 40.0, range: 30.0, ping_rate: 10.0,
  beams: 64, beam_width_deg: 1.0, count_turns: false, max_turn_rate_deg: 5.0}
swath_width: 6.928203230275507
passes: 1
grid_resolution: 0.34641016151377535
overlap: 0.2
lane_spacing: 5.542562584220406
lanes: centred
turn: round
cross_line_spacing: 14.0
cruise_speed: 0.45
acceleration: 0.4615384615384616
lookahead: 0.46
accept_radius: 0.0219375
timeout_seconds: 2143.0
control_period: 0.02
odometry_delay: 0.0
safety: {margin: 3.0, stale_after: 0.43}
controller: {speed_kp: 63.446153846153855, speed_ki: 19.521893491124267, heading_kp: 2.74631952662722,
  heading_kd: 2.5701608461538465, depth_kp: 149.2847337278107, depth_ki: 30.622509482627837,
  depth_kd: 138.62153846153848, roll_kp: 2.0829349112426043, roll_kd: 1.9341538461538466,
  pitch_kp: 1.6932544378698229, pitch_kd: 1.8966316923076927, current_gain: 3.076923076923077,
  max_force: 129.188408923, max_vertical_force: 205.76, max_yaw_torque: 34.493305182,
  max_yaw_rate: 1.0}
navigation:
  imu: {rate: 100.0, delay: 0.0, dropout: 0.0, gyro_noise: 0.002, gyro_bias_sd: 0.001,
    accel_noise: 0.02, accel_bias_sd: 0.02}
  depth: {rate: 10.0, delay: 0.0, dropout: 0.0, noise: 0.005, bias_sd: 0.02}
  compass: {rate: 10.0, delay: 0.0, dropout: 0.0, noise_deg: 0.5, bias_sd_deg: 1.0}
  dvl: {rate: 5.0, delay: 0.1, dropout: 0.05, noise: 0.01, bias_sd: 0.0005, altitude_noise: 0.02,
    altitude_bias: 0.0, range: 50.0}
  usbl: {rate: 1.0, delay: 0.5, dropout: 0.1, noise: 0.1, bias_sd: 0.1}
  chart: true
requirements: {coverage: 0.97, clearance: 0.4, battery_reserve: 0.2, tether_reserve: 5.0,
  tether_tension: 50.0}
allocator:
  method: qp
  weights: [1.0, 1.0, 50.0, 10000.0, 10000.0, 10000.0]
current:
  velocity: [0.0, 0.0, 0.0]
  speed: 0.05
  direction_deg: 20.0
  profile:
  - [0.0, 1.0]
  - [-6.0, 0.6, 15.0]
  gusts: {speed: 0.02, time_constant: 30.0}
tether:
  length: 40.0
  anchor: [-4.0, -3.0, 0.0]
  attachment: [-0.2, 0.0, 0.05]
  slack: 0.1
  diameter: 0.0075
  normal_drag: 1.2
  tangential_drag: 0.01
battery: {capacity_wh: 266.0, charge: 1.0, cells: 4, resistance: 0.009155389457120376,
  hotel_load: 15.0}
faults:
- {at: 20.0, until: 23.0, sensor: dvl, health: 0.0, known: false}
- {at: 40.0, thruster: front_left, health: 0.8, known: false}
- {at: 60.0, until: 90.0, thruster: lift_rear_left, health: 0.5, known: true}
timestep: 0.01
seed: 3
vehicle:
  format: 1
  name: bluerov2_heavy
  frame: flu
  mass: 13.5
  size: [0.46, 0.58, 0.38]
  inertia: [0.26, 0.23, 0.37]
  volume: 0.0134
  centre_of_buoyancy: [0.0, 0.0, 0.01]
  water_density: 1000.0
  hydrodynamics:
    model: fossen
    added_mass: [6.36, 7.12, 18.68, 0.189, 0.135, 0.222]
    linear_damping: [13.7, 0.0, 33.0, 0.0, 0.8, 0.0]
    quadratic_damping: [141.0, 217.0, 190.0, 1.19, 0.47, 1.5]
  thrusters:
  - name: front_right
    position: [0.156, -0.111, -0.085]
    direction: [1.0, 1.0, 0.0]
    model: t200
    lag: 0.1
    health: 1.0
    pwm_reversed: false
  - name: front_left
    position: [0.156, 0.111, -0.085]
    direction: [1.0, -1.0, 0.0]
    model: t200
    lag: 0.1
    health: 1.0
    pwm_reversed: false
  - name: rear_right
    position: [-0.156, -0.111, -0.085]
    direction: [-1.0, 1.0, 0.0]
    model: t200
    lag: 0.1
    health: 1.0
    pwm_reversed: false
  - name: rear_left
    position: [-0.156, 0.111, -0.085]
    direction: [-1.0, -1.0, 0.0]
    model: t200
    lag: 0.1
    health: 1.0
    pwm_reversed: false
  - name: lift_front_right
    position: [0.12, -0.218, 0.0]
    direction: [0.0, 0.0, 1.0]
    model: t200
    lag: 0.1
    health: 1.0
    pwm_reversed: false
  - name: lift_front_left
    position: [0.12, 0.218, 0.0]
    direction: [0.0, 0.0, 1.0]
    model: t200
    lag: 0.1
    health: 1.0
    pwm_reversed: false
  - name: lift_rear_right
    position: [-0.12, -0.218, 0.0]
    direction: [0.0, 0.0, 1.0]
    model: t200
    lag: 0.1
    health: 1.0
    pwm_reversed: false
  - name: lift_rear_left
    position: [-0.12, 0.218, 0.0]
    direction: [0.0, 0.0, 1.0]
    model: t200
    lag: 0.1
    health: 1.0
    pwm_reversed: false
  supply_voltage: 16.0
  mesh:
    file: mesh.stl
    rpy_deg: [180.0, 0.0, 0.0]
    centre: [0.0, 0.0, 0.0]
  estimated: []
  tables: {}
