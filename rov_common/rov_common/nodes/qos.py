"""The qualities of service in the graph."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

#: Publishers in the control loop are reliable, which suits any subscriber.
RELIABLE = QoSProfile(depth=10)

#: Its subscribers are best-effort, which suits any publisher. Lockstep asks again for what is lost.
BEST_EFFORT = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)

#: The same for data that is never sent again, and may come many messages at once.
BURSTS = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)

#: For what a late joiner needs: the newest message is kept for it.
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
