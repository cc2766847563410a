# The least that a vehicle file needs: here, the BlueROV2 Heavy's mass, size and thrusters.
# The rest is estimated, and `rov thrusters described` shows it. Copy this to describe your own.
mass: 13.5                # in air, kg
size: [0.46, 0.58, 0.38]  # length, width, height, m

# Forward, left and up from the centre of gravity. With no `model`, give `max_forward` in newtons.
# Take care over heights: a forward thruster a few centimetres too low pitches the vehicle over.
thrusters:
  - {name: front_right, position: [0.156, -0.111, 0], direction: [1, 1, 0], model: t200}
  - {name: front_left, position: [0.156, 0.111, 0], direction: [1, -1, 0], model: t200}
  - {name: rear_right, position: [-0.156, -0.111, 0], direction: [-1, 1, 0], model: t200}
  - {name: rear_left, position: [-0.156, 0.111, 0], direction: [-1, -1, 0], model: t200}
  - {name: lift_front_right, position: [0.12, -0.218, 0], direction: [0, 0, 1], model: t200}
  - {name: lift_front_left, position: [0.12, 0.218, 0], direction: [0, 0, 1], model: t200}
  - {name: lift_rear_right, position: [-0.12, -0.218, 0], direction: [0, 0, 1], model: t200}
  - {name: lift_rear_left, position: [-0.12, 0.218, 0], direction: [0, 0, 1], model: t200}

# Optional. Here the thrusters' heights are estimates; remove it if yours are measured.
estimated: [thrusters.position]
