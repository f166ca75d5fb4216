"""A ROS 2 node that publishes each of Pinna's sounds on the topic `sounds`, as JSON in a std_msgs/String.

NOT RUN: this has not been tried on ROS 2. The client under it is tested.

    python3 pinna_ros2.py --ros-args -p url:=http://127.0.0.1:7466
"""

import json
import threading

import rclpy
from pinna_client import DEFAULT_URL, Pinna
from std_msgs.msg import String


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("pinna")
    publisher = node.create_publisher(String, "sounds", 10)
    pinna = Pinna(node.declare_parameter("url", DEFAULT_URL).value)

    def relay() -> None:
        for sound in pinna.sounds():
            publisher.publish(String(data=json.dumps(sound)))

    threading.Thread(target=relay, daemon=True).start()
    rclpy.spin(node)


if __name__ == "__main__":
    main()
