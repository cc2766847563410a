# When can the dive start, with one plan and a smaller battery than the mission's?
# Each start is flown three times, with other gusts and sensor noise.
mission: harbour_tide
replan: false
repeats: 3
set:
  battery.capacity_wh: 350
vary:
  tide.start: {sweep: {step: 1 h}}
