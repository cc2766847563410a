# In what current, and from which direction, can a BlueROV2 Heavy do the job on one battery?
mission: basic
set:
  vehicle: bluerov2_heavy
  cruise_speed: 0.5
  launch: [0, 0]
  battery.capacity_wh: 266
  requirements: {coverage: 0.99, battery_reserve: 0.3}
vary:
  current.speed: {sweep: {from: 0.1, to: 1.0, step: 0.1}}
  current.direction_deg: {sweep: {from: 0, to: 330, step: 30}}
