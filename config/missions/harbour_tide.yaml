# `harbour` on a bad day: an invented tide, gusts, real sensors, a tether, a battery and faults.
vehicle: bluerov2_heavy
area:
  origin_deg: [50.0, -5.0]
  boundary: [[0, 0], [42, 0], [42, 36], [50, 36], [50, 0], [100, 0], [100, 60], [16, 60], [0, 46]]
  holes:
    - [[69.5, 11.5], [70.5, 11.5], [70.5, 12.5], [69.5, 12.5]]
    - [[69.5, 23.5], [70.5, 23.5], [70.5, 24.5], [69.5, 24.5]]
    - [[69.5, 35.5], [70.5, 35.5], [70.5, 36.5], [69.5, 36.5]]
  open_water: [6]
standoff: 1.5
launch: [46, 57]

seabed: {depth: -8, slope_deg: 3, slope_heading_deg: 0}
target_altitude: 2
cruise_speed: 0.45

tide:
  zone: Europe/London
  start: 2027-06-01 08:30
  rows:  # time, height (m), speed (m/s), the way that it flows (degrees clockwise from north)
    - [2027-06-01 06:00, 2.31, 0.42, 290]
    - [2027-06-01 07:00, 3.24, 0.38, 290]
    - [2027-06-01 08:00, 3.96, 0.24, 290]
    - [2027-06-01 09:00, 4.29, 0.04, 290]
    - [2027-06-01 10:00, 4.15, 0.17, 110]
    - [2027-06-01 11:00, 3.57, 0.33, 110]
    - [2027-06-01 12:00, 2.69, 0.42, 110]
    - [2027-06-01 13:00, 1.75, 0.39, 110]
    - [2027-06-01 14:00, 0.96, 0.27, 110]
    - [2027-06-01 15:00, 0.54, 0.09, 110]
    - [2027-06-01 16:00, 0.58, 0.12, 290]
    - [2027-06-01 17:00, 1.08, 0.30, 290]
    - [2027-06-01 18:00, 1.91, 0.41, 290]
    - [2027-06-01 19:00, 2.86, 0.41, 290]
    - [2027-06-01 20:00, 3.70, 0.31, 290]
current:
  profile: [[0, 1], [-6, 0.9], [-14, 0.5]]
  gusts: {speed: 0.03, time_constant: 30}

tether: {length: 100, anchor: [46, 60, 0]}
battery: {capacity_wh: 532}
navigation:
  dvl: {dropout: 0.05}
  usbl: {dropout: 0.1}
faults:
  - {at: 600, until: 610, sensor: dvl}
  - {at: 1500, until: 1800, sensor: usbl}
  - {at: 2400, thruster: lift_rear_left, health: 0.5, known: true}

sonar: {type: multibeam, opening_deg: 120, range: 30, ping_rate: 25, beams: 48, beam_width_deg: 2}
overlap: 0.2
grid_resolution: 0.25

requirements:
  coverage: 0.99
  clearance: 0.5
  battery_reserve: 0.2
  tether_reserve: 5
