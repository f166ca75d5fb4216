"""A client for `pinna serve` that needs only Python's standard library. Copy it beside your robot's code.

    for sound in Pinna().sounds():
        if sound["label"] == "doorbell":
            robot.go_to_door()

Run as a program, it prints each sound: python3 pinna_client.py [URL], with the token in $PINNA_TOKEN.
"""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from typing import Any, Optional

DEFAULT_URL = "http://127.0.0.1:7466"
RETRY_SECONDS = 0.5
SILENCE_SECONDS = 30  # the service sends a line at least every 10 s


class Pinna:
    def __init__(self, url: str = DEFAULT_URL, token: Optional[str] = None) -> None:
        self._url = url.rstrip("/")
        token = token or os.environ.get("PINNA_TOKEN")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        # The robot is on the local network, and its token must not go through a proxy.
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def events(self) -> Iterator[dict[str, Any]]:
        """Every event, for ever. It reconnects by itself; a refused token or host raises HTTPError."""
        while True:
            try:
                with self._open("/api/events") as stream:
                    for line in stream:
                        if line.startswith(b"data: ") and line.endswith(b"\n"):
                            yield json.loads(line[6:])
            except urllib.error.HTTPError as error:
                if error.code in (401, 403, 404):
                    raise
            except (OSError, http.client.HTTPException):
                pass
            time.sleep(RETRY_SECONDS)

    def sounds(self) -> Iterator[dict[str, Any]]:
        """One event per sound. Its label is None if the sound is unknown. With an array it may have a "direction"."""
        return (event for event in self.events() if event["type"] == "sound")

    def ongoing(self) -> list[dict[str, Any]]:
        """The sounds that are on now, each with its newest "direction" in degrees if that can be told."""
        with self._open("/api/status") as response:
            return json.load(response)["ongoing"]

    def mute(self, seconds: float) -> None:
        """Call this before the robot's own speaker plays."""
        self._open("/api/mute", json.dumps({"seconds": seconds}).encode()).close()

    def _open(self, path: str, body: Optional[bytes] = None) -> http.client.HTTPResponse:
        return self._opener.open(urllib.request.Request(self._url + path, body, self._headers), timeout=SILENCE_SECONDS)


if __name__ == "__main__":
    for heard in Pinna(*sys.argv[1:2]).sounds():
        print(json.dumps(heard), flush=True)
