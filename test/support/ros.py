"""Runs a ROS 2 node's file on a stand-in for rclpy: python3 ros.py FILE URL

Logs and messages go to stdout. Each line of stdin, NAME=VALUE, sets a parameter.
"""

from __future__ import annotations

import runpy
import sys
from types import SimpleNamespace

parameters = {"url": sys.argv[2]}


def say(line: str) -> None:
    print(line, flush=True)


class Node:
    def __init__(self, name: str) -> None:
        self.name = name

    def declare_parameter(self, name: str, value: str) -> None:
        parameters.setdefault(name, value)

    def get_parameter(self, name: str) -> SimpleNamespace:
        return SimpleNamespace(value=parameters[name])

    def create_publisher(self, kind: type, topic: str, depth: int) -> SimpleNamespace:
        return SimpleNamespace(publish=lambda message: say(message.data))

    def get_logger(self) -> SimpleNamespace:
        return SimpleNamespace(info=lambda text: say(f"info {text}"), error=lambda text: say(f"error {text}"))


def spin(node: Node) -> None:
    for line in sys.stdin:
        name, value = line.strip().split("=", 1)
        parameters[name] = value


modules = {
    "rclpy": SimpleNamespace(init=lambda: None, ok=lambda: True, spin=spin),
    "rclpy.node": SimpleNamespace(Node=Node),
    "std_msgs.msg": SimpleNamespace(String=SimpleNamespace),
}
vars(sys)["modules"].update(modules)
runpy.run_path(sys.argv[1], run_name="__main__")
