"""Real nodes in this process, on a clock and a message bus that move only when a test says so."""

import heapq
import itertools
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import rclpy
from rclpy.serialization import deserialize_message, serialize_message
from rclpy.signals import SignalHandlerOptions

from rov_common.nodes.wall_clock import WallClock

LATENCY = 0.005  # s that each message takes; several times what is measured between processes


@dataclass
class Timer:
    owner: str
    period: float
    callback: Any
    restarts: int = 0


class ManualGraph(WallClock):
    """`tamper` maps a topic to a function that changes each message, or loses it by giving None."""

    def __init__(self):
        self.time, self.nodes, self.timers, self.tamper = 0.0, {}, [], {}
        self._events, self._order, self._backlogs = [], itertools.count(), {}
        self._subscribers, self._services = defaultdict(list), {}

    def __enter__(self):
        arguments = ["--ros-args", "--log-level", "error"]
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        return self

    def __exit__(self, *_):
        for node in self.nodes.values():
            node.destroy_node()
        rclpy.shutdown()

    def now(self):
        return self.time

    def unix_ns(self):
        return 1_800_000_000 * 10**9 + round(self.time * 1e9)

    def create_timer(self, node, seconds, callback):
        self.timers.append(Timer(node.get_name() if node else "test", seconds, callback))
        self.restart(self.timers[-1], seconds)

    def restart(self, timer, delay):
        """Have a timer tick next after `delay`, and at its own period from then on."""
        timer.restarts += 1

        def tick(restarts):
            if timer.restarts == restarts:
                self.later(timer.period, timer.owner, partial(tick, restarts))
                timer.callback()

        self.later(delay, timer.owner, partial(tick, timer.restarts))

    def later(self, delay, owner, callback):
        heapq.heappush(self._events, (self.time + delay, next(self._order), owner, callback))

    def start(self, node_class, remap=None, **parameters):
        graph, remap = self, remap or {}

        class OnTheBus(node_class):
            def create_publisher(self, kind, topic, *_, **__):
                return SimpleNamespace(publish=partial(graph.publish, remap.get(topic, topic)))

            def create_subscription(self, kind, topic, callback, *_, **__):
                graph.subscribe(remap.get(topic, topic), callback, self.get_name())

            def create_service(self, kind, name, callback, **_):
                graph._services[name] = kind, callback

        node = OnTheBus(wall_clock=self, **parameters)
        self.nodes[node.get_name()] = node
        return node

    def subscribe(self, topic, callback, owner="test"):
        self._subscribers[topic].append((owner, callback))

    def listen(self, topic):
        """A list that grows with each message."""
        messages = []
        self.subscribe(topic, messages.append)
        return messages

    def publish(self, topic, message):
        # A copy, as the nodes fill the same message again.
        copy = deserialize_message(serialize_message(message), type(message))
        if topic in self.tamper and (copy := self.tamper[topic](copy)) is None:
            return

        def deliver():
            for owner, callback in self._subscribers[topic]:
                self._run(owner, partial(callback, copy))

        self.later(LATENCY, "bus", deliver)

    def call(self, service, **request):
        kind, callback = self._services[service]
        return callback(kind.Request(**request), kind.Response())

    def hang(self, name):
        """Hold up a node's timers and messages, as SIGSTOP does."""
        self._backlogs[name] = []

    def wake(self):
        backlogs, self._backlogs = self._backlogs, {}
        for callback in itertools.chain(*backlogs.values()):
            callback()

    def run(self, seconds):
        end = self.time + seconds
        while self._events and self._events[0][0] <= end:
            self.time, _, owner, callback = heapq.heappop(self._events)
            self._run(owner, callback)
        self.time = end

    def until(self, condition, limit=5.0):
        deadline = self.time + limit
        while not (value := condition()):
            assert self.time < deadline
            self.run(0.01)
        return value

    def _run(self, owner, callback):
        if owner in self._backlogs:
            self._backlogs[owner].append(callback)
        else:
            callback()
