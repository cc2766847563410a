# Written by `rov fit`. Each list of six is surge, sway, heave, roll, pitch, yaw.
name: described
frame: flu
mass: 13.5
size: [0.46, 0.58, 0.38]
inertia: [0.5409, 0.4005, 0.6165]
volume: 0.0133988
centre_of_buoyancy: [0.0, 0.0, 0.038]
hydrodynamics:
  model: fossen
  added_mass: [6.234, 7.202, 19.144, 0.1319, 0.09312, 0.1097]
  linear_damping: [13.089, 1.1747, 34.487, 0.09246, 0.0792, 0.1171]
  quadratic_damping: [142.57, 216.27, 187.95, 1.13, 0.7062, 1.044]
  uncertainty:
    added_mass: [0.27, 0.27, 0.41, null, null, null]
    linear_damping: [0.96, 0.74, 1.6, null, null, null]
    quadratic_damping: [1.9, 2.0, 3.4, null, null, null]
thrusters:
- name: front_right
  position: [0.156, -0.111, -0.085]
  direction: [1.0, 1.0, 0.0]
  model: t200
- name: front_left
  position: [0.156, 0.111, -0.085]
  direction: [1.0, -1.0, 0.0]
  model: t200
- name: rear_right
  position: [-0.156, -0.111, -0.085]
  direction: [-1.0, 1.0, 0.0]
  model: t200
- name: rear_left
  position: [-0.156, 0.111, -0.085]
  direction: [-1.0, -1.0, 0.0]
  model: t200
- name: lift_front_right
  position: [0.12, -0.218, 0.0]
  direction: [0.0, 0.0, 1.0]
  model: t200
- name: lift_front_left
  position: [0.12, 0.218, 0.0]
  direction: [0.0, 0.0, 1.0]
  model: t200
- name: lift_rear_right
  position: [-0.12, -0.218, 0.0]
  direction: [0.0, 0.0, 1.0]
  model: t200
- name: lift_rear_left
  position: [-0.12, 0.218, 0.0]
  direction: [0.0, 0.0, 1.0]
  model: t200
estimated: [inertia, centre_of_buoyancy, hydrodynamics.roll, hydrodynamics.pitch,
  hydrodynamics.yaw]
