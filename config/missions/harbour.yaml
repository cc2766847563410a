# An invented 100 x 60 m basin with a pier and a row of piles, open to the sea on its east side.
vehicle: bluerov2_heavy
water_density: 1025
area:
  origin_deg: [50.0, -5.0]
  boundary: [[0, 0], [42, 0], [42, 36], [50, 36], [50, 0], [100, 0], [100, 60], [16, 60], [0, 46]]
  holes:
    - [[69.5, 11.5], [70.5, 11.5], [70.5, 12.5], [69.5, 12.5]]
    - [[69.5, 23.5], [70.5, 23.5], [70.5, 24.5], [69.5, 24.5]]
    - [[69.5, 35.5], [70.5, 35.5], [70.5, 36.5], [69.5, 36.5]]
  open_water: [6]
standoff: 1.0
launch: [3, 3]

seabed: {depth: -8, slope_deg: 3, slope_heading_deg: 0}
target_altitude: 2
cruise_speed: 0.5
current:
  velocity: [0.05, 0.12, 0]

sonar: {type: multibeam, opening_deg: 120, range: 30, ping_rate: 25, beams: 48, beam_width_deg: 2}
overlap: 0.2
grid_resolution: 0.25

requirements:
  coverage: 0.99
  clearance: 0.5
