"""A client for `pinna serve` that needs only Python's standard library.

    for sound in Pinna().sounds():
        if sound["label"] == "doorbell":
            robot.go_to_door()

Install it with pip from Pinna's repository, or copy this one file beside your robot's code.
Run as a program, it prints each sound: python3 pinna_client.py [URL], with the token in $PINNA_TOKEN.
"""

from __future__ import annotations

import contextlib
import hashlib
import http.client
import io
import json
import os
import re
import ssl
import sys
import tarfile
import time
import urllib.error
import urllib.parse
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, TypedDict, Union, cast

DEFAULT_URL = "http://127.0.0.1:7466"
RETRY_SECONDS = 0.5
SILENCE_SECONDS = 30  # the service sends a line at least every 10 s
CHANGE_SECONDS = 900  # a change waits until the model has been learned

File = Union[str, "os.PathLike[str]"]


class Answer(TypedDict):
    label: str | None  # None if the sound is not named
    best: str | None  # the closest taught label either way
    confidence: float  # from 0 to 1: how likely it is that this really is `best`


class _Sound(Answer):
    type: Literal["sound"]
    id: int
    start: float  # seconds since the service began to listen
    end: float
    reported: float
    level: float  # decibels above the background
    time: str  # ISO 8601


class Sound(_Sound, total=False):
    direction: float  # degrees anticlockwise from the robot's +x axis
    ongoing: bool
    ignored: bool


class Group(TypedDict):
    id: int
    sounds: list[Sound]


class Take(TypedDict):
    id: str
    taught: str  # ISO 8601
    seconds: float


class _TaughtSound(TypedDict):
    id: str
    label: str
    takes: list[Take]


class TaughtSound(_TaughtSound, total=False):
    sensitivity: float
    paused: bool


class Examples(TypedDict):
    label: str | None  # None for the ignored examples
    examples: int


class Taught(Examples):
    added: int


class TeachReport(TypedDict):
    taught: list[Taught]
    advice: list[str]


class Correction(TeachReport):
    effective: bool  # whether most of the sounds would now get the answer that was taught


class Difference(TypedDict):
    added: list[Examples]
    removed: list[Examples]
    renamed: list[dict[str, str]]
    adjusted: list[dict[str, Any]]


class PinnaError(urllib.error.HTTPError):
    """The service refused a call. `code` is the HTTP status, and `kind` is a word such as "no-such-sound"."""

    def __init__(self, url: str, response: http.client.HTTPResponse) -> None:
        body = response.read()
        try:
            failure = json.loads(body)
            kind, message = failure["code"], failure["error"]
        except (ValueError, KeyError, TypeError):  # a proxy's own page
            kind, message = "internal", response.reason
        super().__init__(url, response.status, message, response.headers, io.BytesIO(body))
        self.kind: str = kind


def _archive(paths: File | Iterable[File]) -> bytes:
    """The files as one tar archive, in their order."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for number, path in enumerate([paths] if isinstance(paths, (str, os.PathLike)) else paths, 1):
            content, entry = Path(path).read_bytes(), tarfile.TarInfo(f"take {number}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


class Pinna:
    """One robot. The token is $PINNA_TOKEN unless it is given.

    An https:// URL needs a certificate that this system trusts, or else its SHA-256 `fingerprint`, which is
    $PINNA_FINGERPRINT unless it is given. Any other certificate raises ssl.SSLCertVerificationError before anything is sent.
    """

    def __init__(self, url: str = DEFAULT_URL, token: str | None = None, fingerprint: str | None = None) -> None:
        self._url = urllib.parse.urlsplit(url.rstrip("/"))
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"give a URL such as {DEFAULT_URL}, not {url!r}")
        if fingerprint and self._url.scheme != "https":
            raise ValueError("a fingerprint needs an https:// URL")
        token = token or os.environ.get("PINNA_TOKEN")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._context: ssl.SSLContext | None = None
        self._fingerprint = ""
        if self._url.scheme == "https":
            self._trust(fingerprint or os.environ.get("PINNA_FINGERPRINT"))

    def events(self, on_retry: Callable[[Exception], object] | None = None) -> Iterator[dict[str, Any]]:
        """Every event, for ever. It reconnects by itself, and tells `on_retry` why.

        A refused token or host raises PinnaError, and a wrong certificate ssl.SSLCertVerificationError.
        """
        while True:
            try:
                with self._open("GET", "/api/events") as stream:
                    for line in stream:
                        if line.startswith(b"data: ") and line.endswith(b"\n"):
                            yield json.loads(line[6:])
                raise ConnectionError("the service ended the connection")
            except (OSError, http.client.HTTPException) as error:
                refused = isinstance(error, PinnaError) and error.code in (401, 403, 404)
                if refused or isinstance(error, ssl.SSLCertVerificationError):
                    raise
                if on_retry:
                    on_retry(error)
            time.sleep(RETRY_SECONDS)

    def sounds(self) -> Iterator[Sound]:
        """One event per sound, for ever. Its label is None if the sound is unknown."""
        return (cast(Sound, event) for event in self.events() if event["type"] == "sound")

    def status(self) -> dict[str, Any]:
        """The microphone's state, the settings and the board's health."""
        return cast("dict[str, Any]", self._call("GET", "/api/status"))

    def ongoing(self) -> list[Sound]:
        """The sounds that are on now, each with its newest "direction" if that can be told."""
        return cast("list[Sound]", self.status()["ongoing"])

    def recent(self) -> list[Sound]:
        """The last sounds that were heard, newest first."""
        return cast("list[Sound]", self._call("GET", "/api/recent"))

    def unknown(self) -> list[Group]:
        """The unknown sounds that recur, in groups."""
        return cast("list[Group]", self._call("GET", "/api/unknown"))

    def taught(self) -> list[TaughtSound]:
        """The taught sounds, each with its takes, oldest first."""
        return cast("list[TaughtSound]", self._call("GET", "/api/sounds")["sounds"])

    def mute(self, seconds: float) -> None:
        """Call this before the robot's own speaker plays. 0 ends the mute."""
        self._call("POST", "/api/mute", {"seconds": seconds})

    def classify(self, path: File) -> Answer:
        """Names the sound in an audio file."""
        return cast(Answer, self._call("POST", "/api/classify", Path(path).read_bytes()))

    def teach(self, label: str, paths: File | Iterable[File]) -> TeachReport:
        """Adds each audio file as an example of a new or existing sound: all of them, or if it fails none."""
        return cast(TeachReport, self._call("POST", "/api/sounds", _archive(paths), label, "application/x-tar"))

    def ignore(self, paths: File | Iterable[File]) -> TeachReport:
        """Adds recordings of what must never be given a name, such as the robot's own noise."""
        return cast(TeachReport, self._call("POST", "/api/ignored", _archive(paths), media_type="application/x-tar"))

    def correct(self, sounds: Sound | Iterable[Sound], label: str | None) -> Correction:
        """Teaches sounds that were heard lately under this label, or with None as ones to ignore."""
        heard: Iterable[Any] = [sounds] if isinstance(sounds, dict) else sounds
        return cast(Correction, self._call("POST", "/api/learn", {"ids": [each["id"] for each in heard], "label": label}))

    def rename(self, label: str, to: str, merge: bool = False) -> None:
        """With `merge`, `to` may be another sound's label, and the two become one."""
        self._call("PATCH", "/api/sounds", {"label": to, "merge": merge}, label)

    def set_sensitivity(self, value: float | None, label: str | None = None) -> None:
        """Sets the general sensitivity, from 0 to 1, or one sound's own. None gives a sound the general one again."""
        if label is None:
            self._call("PUT", "/api/sensitivity", {"value": value})
        else:
            self._call("PATCH", "/api/sounds", {"sensitivity": value}, label)

    def pause(self, label: str, paused: bool = True) -> None:
        """Stops reporting a sound, or with False reports it again."""
        self._call("PATCH", "/api/sounds", {"paused": paused}, label)

    def forget(self, label: str) -> None:
        """Moves a sound to the robot's trash."""
        self._call("DELETE", "/api/sounds", label=label)

    def undo(self) -> Difference:
        """Takes back the last change, whoever made it."""
        return cast(Difference, self._call("POST", "/api/undo"))

    def _trust(self, fingerprint: str | None) -> None:
        if not fingerprint:
            self._context = ssl.create_default_context()
            return
        self._fingerprint = re.sub(r"[:\s]", "", fingerprint).lower()
        if not re.fullmatch(r"[0-9a-f]{64}", self._fingerprint):
            raise ValueError("a SHA-256 fingerprint has 64 hexadecimal digits")
        # The fingerprint names the one certificate, so its issuer, names and dates do not matter.
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._context.check_hostname = False
        self._context.verify_mode = ssl.CERT_NONE

    def _call(
        self,
        method: str,
        path: str,
        body: bytes | dict[str, Any] | None = None,
        label: str | None = None,
        media_type: str = "application/octet-stream",
    ) -> Any:
        if label is not None:
            path += "?" + urllib.parse.urlencode({"label": label})
        if isinstance(body, dict):
            body, media_type = json.dumps(body).encode(), "application/json"
        with self._open(method, path, body, media_type) as response:
            return json.load(response)

    @contextlib.contextmanager
    def _open(
        self, method: str, path: str, body: bytes | None = None, media_type: str = ""
    ) -> Iterator[http.client.HTTPResponse]:
        """Goes straight to the robot. The token must not reach a proxy, or follow a redirect."""
        timeout = SILENCE_SECONDS if method == "GET" or path == "/api/mute" else CHANGE_SECONDS
        connection = (
            http.client.HTTPSConnection(self._url.netloc, timeout=SILENCE_SECONDS, context=self._context)
            if self._context
            else http.client.HTTPConnection(self._url.netloc, timeout=SILENCE_SECONDS)
        )
        with contextlib.closing(connection):
            connection.connect()
            if self._fingerprint:
                self._check_certificate(cast(ssl.SSLSocket, connection.sock))
            connection.sock.settimeout(timeout)
            headers = {**self._headers, "Content-Type": media_type} if body is not None else self._headers
            connection.request(method, self._url.path + path, body, headers)
            with connection.getresponse() as response:
                if response.status != 200:
                    raise PinnaError(self._url.geturl() + path, response)
                yield response

    def _check_certificate(self, socket: ssl.SSLSocket) -> None:
        found = hashlib.sha256(socket.getpeercert(binary_form=True) or b"").digest()
        if found.hex() != self._fingerprint:
            message = f"{self._url.netloc} has another certificate, whose fingerprint is {found.hex(':').upper()}"
            raise ssl.SSLCertVerificationError(ssl.SSL_ERROR_SSL, message)


if __name__ == "__main__":
    for event in Pinna(*sys.argv[1:2]).sounds():
        print(json.dumps(event), flush=True)
