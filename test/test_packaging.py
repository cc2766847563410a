"""Every way to build but this editable one, each run away from the checkout.

They share one new environment, and run in this order: the build without ROS before any ROS is
there, and colcon's builds before the wheel is there to cover for them.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from rov_common import law_cache, load_vehicle
from rov_sim.fitting.trial import fly_trial, with_noise, write_log

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).parents[1]
TOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]
ROS_TO_BUILD = TOOLS["scikit-build"]["overrides"][0]["build"]["requires"]
ROS_TO_RUN = TOOLS["dynamic-metadata"][0]["dependencies"]
INHERITED = ("LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE", "AMENT_PREFIX_PATH", "PYTHONPATH")
INHERITED += ("MAKEFLAGS", "MFLAGS", "MAKELEVEL")
COLCON = ("colcon-ros", "colcon-bash", "colcon-package-selection")
SHORT = "--set area_width=3 --set area_height=1"
ON_A_VEHICLE = {
    "rov_guidance": ("safety", "guidance", "controller", "coverage"),
    "rov_allocation": ("allocator",),
}


class Sandbox:
    def __init__(self, folder):
        self.folder, self.prefix = folder, folder / "venv"
        self.site = Path(sysconfig.get_path("purelib", "venv", {"base": self.prefix}))
        self.clone = folder / "workspace" / "src" / "rov_survey"
        left_out = shutil.ignore_patterns(".*", "__pycache__", "runs", "build", "install", "log")
        shutil.copytree(ROOT, self.clone, ignore=left_out)
        self.environment = {k: v for k, v in os.environ.items() if k not in INHERITED} | {
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            "ROS_LOG_DIR": str(folder / "ros_log"),
            "NUMBA_CACHE_DIR": str(folder / "numba"),
            # Most modules are never imported, so Python compiles them as it goes.
            "PIP_COMPILE": "0",
            "PYTHONDONTWRITEBYTECODE": "",
        }
        self.run(f"'{sys.executable}' -m venv venv")
        # rov_allocation's laws are left to prove that an install compiles for itself.
        for package in ("rov_common", "rov_guidance", "rov_gear_report", "rov_sim"):
            self._borrow_compiled_laws(ROOT / package)

    def _borrow_compiled_laws(self, package):
        """From the tests before these. One is taken only if its code is the same."""
        cache = self.folder / "numba" / "rov_laws"
        cache.mkdir(parents=True, exist_ok=True)
        for folder in law_cache.folders():
            for law in folder.glob(f"{package.name}.*"):
                shutil.copy(law, cache)

    def run(self, script, folder=None, status=0):
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=folder or self.folder,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, (done.stdout + done.stderr)[-4000:]
        return done.stdout

    def rov(self, arguments, status=0):
        """With no other program in reach, and the encoding that Windows gives a pipe."""
        bare = f"PATH={self.prefix}/bin PYTHONIOENCODING=cp1252"
        return self.run(f"{bare} rov {arguments}", status=status)

    def colcon(self, arguments, folder):
        """With the ROS wheels standing where /opt/ros would."""
        mend = f"-DCMAKE_PROJECT_rov_interfaces_INCLUDE={self.clone}/cmake/mend_ros_wheels.cmake"
        unity = f"-DCMAKE_PROJECT_INCLUDE={self.clone}/test/support/unity_build.cmake"
        ros = f"AMENT_PREFIX_PATH={self.prefix} CMAKE_PREFIX_PATH={self.prefix}"
        self.run(
            f". {self.prefix}/bin/activate; {ros} colcon build {arguments}"
            f" --cmake-args -DBUILD_TESTING=OFF {mend} {unity}",
            folder,
        )

    def summary(self, run):
        return json.loads((self.folder / run / "summary.json").read_text())

    def installed(self, file):
        return next(self.site.glob(f"rov_survey-*.dist-info/{file}")).read_text()


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    return Sandbox(tmp_path_factory.mktemp("packaging"))


@pytest.fixture(scope="module")
def without_ros(sandbox):
    broken = "CC=/bin/false CXX=/bin/false CMAKE_EXECUTABLE=/bin/false"
    sandbox.run(f"PATH={sandbox.prefix}/bin {broken} ROV_NO_ROS=1 pip install -q {sandbox.clone}")
    return sandbox


@pytest.fixture(scope="module")
def with_ros(without_ros):
    """As in the documented steps for colcon, the dependencies are what that install left."""
    (without_ros.folder / "ros.txt").write_text("\n".join([*ROS_TO_BUILD, *ROS_TO_RUN, *COLCON]))
    without_ros.run("venv/bin/pip uninstall -qy rov-survey; venv/bin/pip install -qr ros.txt")
    return without_ros


def test_without_ros_the_wheel_is_pure_and_says_why_it_has_no_graph(without_ros):
    assert "Tag: py3-none-any" in without_ros.installed("WHEEL")
    names = [path.name for path in without_ros.site.iterdir()]
    assert [name for name in names if re.match(r"ros|rcl|ament|.*_(msgs|interfaces)", name)] == []
    (line,) = without_ros.rov("survey --ros --out refused 2>&1", status=2).splitlines()
    assert "only on Linux x86-64" in line
    assert "leave out --ros" in line
    assert not (without_ros.folder / "refused").exists()


def test_without_ros_a_place_is_planned_flown_and_scored(without_ros):
    rov, folder = without_ros.rov, without_ros.folder
    ring = [[-5, 50], [-4.9998, 50], [-4.9998, 50.00006], [-5, 50.00006], [-5, 50]]
    (folder / "Łeba.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [ring]}))
    assert "Łeba.yaml" in rov("init Łeba.geojson")
    rov("check Łeba.yaml > checked.yaml")
    rov("plan checked.yaml --out plan")
    assert without_ros.summary("plan")["source"] == "predicted"
    rov("survey Łeba.yaml --out flown")
    assert without_ros.summary("flown")["outcome"] == "completed"
    rov("coverage Łeba.yaml flown/track.csv --out scored")
    flown = without_ros.summary("flown")["coverage"]
    assert without_ros.summary("scored")["coverage"] == pytest.approx(flown, abs=0.02)


def test_without_ros_a_campaign_flies(without_ros):
    without_ros.rov(f"campaign currents --set runs=2 {SHORT} --workers 1 --out campaign")
    assert without_ros.summary("campaign")["finished"]


def test_without_ros_a_vehicle_is_checked_and_fitted(without_ros):
    rov, folder = without_ros.rov, without_ros.folder
    rov("thrusters bluerov2_heavy --out thrusters")
    assert list((folder / "thrusters").glob("*.html"))
    assert json.loads(rov("allocate bluerov2_heavy --wrench 10 0 0 0 0 0 --json"))
    write_log(
        folder / "pool.csv", with_noise(fly_trial(load_vehicle("bluerov2_heavy"), [0], 20), 0)
    )
    rov("fit described pool.csv --out fit")
    assert load_vehicle(folder / "fit" / "vehicle.yaml").mass == load_vehicle("described").mass


def test_without_ros_a_gear_train_is_imported_and_judged(without_ros):
    urdf = "venv/share/rov_common/config/gears/spur_pair/spur_pair.urdf"
    assert "→" in without_ros.rov(f"gear import {urdf} --load 1 --input-rating 5 --out gears")
    without_ros.rov("gear report gears/schema.json --no-largest-load --out judged")
    assert (without_ros.folder / "judged" / "report.html").is_file()


@pytest.mark.parametrize("scheme", ["nt", "nt_user", "osx_framework_user"])
def test_the_examples_are_found_where_other_systems_put_them(without_ros, scheme, tmp_path):
    paths = sysconfig.get_paths(scheme, {"base": tmp_path, "userbase": tmp_path})
    shutil.copytree(without_ros.site / "rov_common", Path(paths["purelib"], "rov_common"))
    shutil.copytree(without_ros.prefix / "share", Path(paths["data"], "share"))
    code = 'from rov_common.io.files import examples; print(examples("missions")["basic"])'
    found = without_ros.run(f"PYTHONPATH={paths['purelib']} venv/bin/python -c '{code}'")
    assert Path(found.strip()).is_relative_to(tmp_path)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in paths if path.is_file()}


def test_colcon_builds_the_clone_in_a_workspace(with_ros):
    with_ros.colcon("", with_ros.folder / "workspace")
    setup = ". workspace/install/setup.bash"
    found = with_ros.run(
        f"{setup}; venv/bin/python -c 'import ament_index_python as a, rov_guidance.nodes.guidance;"
        ' print(a.get_package_share_directory("rov_sim"))\''
    )
    share = Path(found.strip())
    assert (share / "launch" / "survey.launch.py").is_file()
    # The wheels fly these same files, and flying them here would compile every law again.
    for package in TOOLS["scikit-build"]["wheel"]["packages"]:
        (installed,) = share.parents[1].glob(f"**/*-packages/{Path(package).name}")
        assert files_in(installed) == files_in(with_ros.clone / package)
    assert "speed_kp" in with_ros.run(f"{setup}; rov check")


def test_colcon_builds_the_packages_one_by_one(with_ros):
    install = with_ros.clone / "install"
    setup = f". {install}/setup.bash"
    with_ros.colcon("--base-paths rov_* --packages-up-to rov_guidance", with_ros.clone)
    assert (install / "rov_guidance/share/rov_guidance/launch/vehicle.launch.py").is_file()
    assert not (install / "rov_sim").exists()
    for package, nodes in ON_A_VEHICLE.items():
        for node in nodes:
            command = f"{install}/{package}/lib/{package}/{node} --ros-args -p mission:=basik"
            assert "did you mean 'basic'" in with_ros.run(f"{setup}; {command} 2>&1", status=2)

    with_ros.colcon("--base-paths rov_* --packages-skip-build-finished", with_ros.clone)
    assert "speed_kp" in with_ros.run(f"{setup}; rov check")


def test_a_wheel_from_a_git_url_flies_the_graph_with_the_clone_gone(with_ros):
    identity = "-c user.name=test -c user.email=test@example.org"
    with_ros.run(
        f"rm -rf build install log; git init -q; git add -A; git {identity} commit -qm clone",
        with_ros.clone,
    )
    with_ros.run(f"venv/bin/pip install -q --no-deps git+file://{with_ros.clone}; rm -rf workspace")
    assert all(f"Requires-Dist: {each}" in with_ros.installed("METADATA") for each in ROS_TO_RUN)
    with_ros.run(f"venv/bin/rov survey --ros {SHORT} --out wheel")
    assert with_ros.summary("wheel")["outcome"] == "completed"
    assert "speed_kp" in with_ros.run("venv/lib/rov_sim/rov check")


def test_the_root_manifest_asks_rosdep_for_all_that_the_packages_do():
    def keys(manifest):
        return {each.text for each in ElementTree.parse(manifest).getroot() if "depend" in each.tag}

    needed = set().union(*map(keys, ROOT.glob("rov_*/package.xml")))
    assert keys(ROOT / "package.xml") == {key for key in needed if not key.startswith("rov_")}


def test_the_workflow_runs_the_documented_steps_for_jazzy():
    section = (ROOT / "docs" / "install.md").read_text().split("## With colcon")[1]
    build, test = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[:2]
    job = yaml.safe_load((ROOT / ".github/workflows/test.yml").read_text())["jobs"]["jazzy"]
    assert job["container"] == "ros:jazzy"
    assert {build, test} <= {step.get("run") for step in job["steps"]}
