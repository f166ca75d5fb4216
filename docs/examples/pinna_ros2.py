"""A ROS 2 node that publishes each of Pinna's sounds on the topic `sounds`, as JSON in a std_msgs/String.

    python3 pinna_ros2.py --ros-args -p url:=http://127.0.0.1:7466

An https:// URL may come with the parameter `fingerprint`. The token is $PINNA_TOKEN, since any node can read a parameter.
It is tested against a real service with a stand-in for rclpy, and has not been run on ROS 2.
"""

from __future__ import annotations

import json
import threading
import time

import rclpy
from pinna_client import DEFAULT_URL, Pinna
from rclpy.node import Node
from std_msgs.msg import String

REFUSED_RETRY_SECONDS = 2


class PinnaNode(Node):
    def __init__(self) -> None:
        super().__init__("pinna")
        self.declare_parameter("url", DEFAULT_URL)
        self.declare_parameter("fingerprint", "")
        self._publisher = self.create_publisher(String, "sounds", 10)
        self._fault: str | None = None

    def relay(self) -> None:
        """Goes on whatever fails. After a refusal it reads the parameters again, so `ros2 param set` can mend them."""
        while rclpy.ok():
            try:
                url, fingerprint = (self.get_parameter(name).value for name in ("url", "fingerprint"))
                for event in Pinna(url, fingerprint=fingerprint).events(on_retry=self._complain):
                    if event["type"] == "sound":
                        self._publisher.publish(String(data=json.dumps(event)))
                    elif event["type"] == "microphone":  # the first event of every connection, too
                        self._fault = None
                        self.get_logger().info(f"Pinna's microphone: {event['message']}")
            except Exception as error:
                self._complain(error)
                time.sleep(REFUSED_RETRY_SECONDS)

    def _complain(self, error: Exception) -> None:
        """Logs a fault once, however long it lasts."""
        if str(error) != self._fault:
            self.get_logger().error(f"no sounds from Pinna, trying again: {error}")
        self._fault = str(error)


def main() -> None:
    rclpy.init()
    node = PinnaNode()
    threading.Thread(target=node.relay, daemon=True).start()
    rclpy.spin(node)


if __name__ == "__main__":
    main()
