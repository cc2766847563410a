# Blue Robotics' BlueROV2 Heavy, with the figures of von Benzon et al. 2022 (J. Mar. Sci. Eng. 10,
# 1898) as several public projects transcribe them. Their damping was fitted to pool trials, and
# gives a top speed below the maker's 1 to 1.5 m/s.
#
# Two heights are estimates in place of theirs, with which half a forward stick capsizes the model.
# docs/vehicle.md has the evidence from real vehicles.
name: bluerov2_heavy
frame: frd
estimated: [centre_of_buoyancy, thrusters.position]
mass: 13.5
size: [0.46, 0.58, 0.38]
inertia: [0.26, 0.23, 0.37]
volume: 0.0134
centre_of_buoyancy: [0, 0, -0.02]  # estimated; published as 0.01 m above

hydrodynamics:
  model: fossen
  # surge, sway, heave, roll, pitch, yaw
  added_mass: [6.36, 7.12, 18.68, 0.189, 0.135, 0.222]
  linear_damping: [13.7, 0, 33.0, 0, 0.8, 0]
  quadratic_damping: [141, 217, 190, 1.19, 0.47, 1.5]

# In ArduSub's order. ArduSub's positive output pushes the opposite way on all eight.
# The first four are estimated to be level with the centre of gravity; published as 0.085 m below.
thrusters:
  - {name: front_right, position: [0.156, 0.111, 0], direction: [1, -1, 0], model: t200}
  - {name: front_left, position: [0.156, -0.111, 0], direction: [1, 1, 0], model: t200}
  - {name: rear_right, position: [-0.156, 0.111, 0], direction: [-1, -1, 0], model: t200}
  - {name: rear_left, position: [-0.156, -0.111, 0], direction: [-1, 1, 0], model: t200}
  - {name: lift_front_right, position: [0.12, 0.218, 0], direction: [0, 0, -1], model: t200}
  - {name: lift_front_left, position: [0.12, -0.218, 0], direction: [0, 0, -1], model: t200}
  - {name: lift_rear_right, position: [-0.12, 0.218, 0], direction: [0, 0, -1], model: t200}
  - {name: lift_rear_left, position: [-0.12, -0.218, 0], direction: [0, 0, -1], model: t200}
