"""Real nodes in processes of their own, and one more in this process to watch them."""

import json
import signal
import subprocess
import time
import uuid
from pathlib import Path

import numpy as np
import rclpy
import yaml
from ament_index_python import get_package_prefix
from forked_node import ForkedNode
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from rov_common.roles import PACKAGE_OF, SURVEY_PACKAGE_OF

PATIENCE = 180  # s; a first run compiles, and other tests share the cores
PERFECT = SURVEY_PACKAGE_OF.keys() - {"estimator"}


def executable(package, name):
    return Path(get_package_prefix(package)) / "lib" / package / name


def read_track(folder):
    return np.loadtxt(Path(folder) / "track.csv", delimiter=",", skiprows=1, ndmin=2)


def read_summary(folder):
    return json.loads((Path(folder) / "summary.json").read_text())


class LiveGraph:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "run"
        self.namespace = f"/test_{uuid.uuid4().hex[:8]}"
        self.processes = {}

    def __enter__(self):
        self._context = rclpy.Context()
        rclpy.init(context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("probe", namespace=self.namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            process.send_signal(signal.SIGCONT)
        self.interrupt()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def start(self, mission, without="", only=PERFECT, remap=(), fork=False, **parameters):
        """Other keywords are ROS parameters. To `fork` is quicker than to run the executables."""
        roles = set(only) - set(without.split(","))
        if "simulator" in roles and parameters.get("lockstep", True):
            parameters.setdefault("simulated", True)
        parameters = {"mission": str(mission), "out": str(self.out), **parameters}
        file = self.folder / f"parameters_{uuid.uuid4().hex}.yaml"
        file.write_text(yaml.dump({"/**": {"ros__parameters": {**parameters, "without": without}}}))
        arguments = ["--ros-args", "-r", f"__ns:={self.namespace}", "--params-file", file]
        arguments += [word for rule in remap for word in ("-r", rule)]
        for role in roles:
            package, log = PACKAGE_OF.get(role, "rov_guidance"), self.folder / f"{role}.log"
            if fork:
                self.processes[role] = ForkedNode(f"{package}.nodes.{role}", arguments, log)
                continue
            with log.open("a") as output:
                command = [executable(package, role), *arguments]
                self.processes[role] = subprocess.Popen(command, stdout=output, stderr=output)

    def log(self, role):
        return (self.folder / f"{role}.log").read_text()

    def interrupt(self):
        """Ctrl-C; gives each node's exit status."""
        for process in self.processes.values():
            process.send_signal(signal.SIGINT)
        try:
            return {role: process.wait(30) for role, process in self.processes.items()}
        finally:
            for process in self.processes.values():
                process.kill()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline, {role: self.log(role) for role in self.processes}
            self._executor.spin_once(0.01)
        return value

    def pause(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def wait_for_time(self, seconds):
        """Until the odometry's stamp has reached this many seconds."""
        odometry = self.listen(Odometry, "odometry", 1)
        self.until(lambda: odometry and odometry[-1].header.stamp.sec >= seconds)

    def listen(self, kind, topic, qos=1000):
        """A list that grows with each message."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def call(self, kind, service, **request):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        answer = client.call_async(kind.Request(**request))
        self.until(answer.done)
        return answer.result()

    def finished_run(self):
        self.until((self.out / "summary.json").exists)
        return read_summary(self.out)
