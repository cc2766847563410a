name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST

defaults:
  run:
    shell: bash

jobs:
  wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - {python: "3.11", target: test, constraints: ""}
          - {python: "3.12", target: pytest, constraints: test/jazzy-constraints.txt}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.target }}
        env:
          PIP_CONSTRAINT: ${{ matrix.constraints && format('{0}/{1}', github.workspace, matrix.constraints) }}

  jazzy:
    runs-on: ubuntu-24.04
    container: ros:jazzy
    timeout-minutes: 60
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/rov_survey
      - run: apt-get update && apt-get install -y sudo
      - name: Build as docs/install.md says
        run: |
          . /opt/ros/jazzy/setup.bash
          sudo apt-get update
          sudo apt-get install -y python3-venv
          rosdep update
          rosdep install --from-paths src --ignore-src -y
          python3 -m venv --system-site-packages .venv
          touch .venv/COLCON_IGNORE
          . .venv/bin/activate
          ROV_NO_ROS=1 pip install 'numpy<2' './src/rov_survey[dev]'
          pip uninstall -y rov-survey
          python -m colcon build
      - name: Test as docs/install.md says
        run: |
          . .venv/bin/activate
          . install/setup.bash
          python -m colcon test --return-code-on-test-failure --event-handlers console_direct+
      - name: Run the launch tests, and fail if any is skipped
        run: |
          . .venv/bin/activate
          . install/setup.bash
          python -m pytest src/rov_survey/rov_sim/test/nodes/test_launch.py --junit-xml launch.xml
          grep -q 'skipped="0"' launch.xml

  without-ros:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - run: |
          rov check harbour
          rov plan harbour
          rov survey harbour
          rov thrusters bluerov2_heavy
          rov allocate bluerov2_heavy --wrench 10 0 0 0 0 0
          rov campaign currents --set runs=4
          rov gear import config/gears/spur_pair/spur_pair.urdf --load 1 --input-rating 5 --report
          rov survey --ros || status=$?
          test "$status" = 2
