# How far apart can the lanes be, when a biased compass makes the dead reckoning drift?
mission: basic
repeats: 3
set:
  area_width: 60
  area_height: 40
  lanes: centred
  navigation.dvl: {}
  requirements.coverage: 0.97
vary:
  lane_spacing: {values: [5.8, 6.7, 8, 10]}
  navigation.compass.bias_deg: {sweep: {from: 0, to: 8, step: 1}}
