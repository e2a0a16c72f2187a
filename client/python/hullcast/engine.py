"""The methods of Client, answered in this process by the compiled module `_engine`."""

import collections
import os
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from hullcast import _compiled
from hullcast._methods import PIECES_IN_FLIGHT, Blocking
from hullcast._rpc import Piece
from hullcast.errors import HullcastError, InvalidArgumentError

if TYPE_CHECKING:
    from hullcast._engine import Call, Service


def _path_bytes(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise InvalidArgumentError(f"{path!r} is no path")
    return encoded


class Engine(Blocking):
    """Answers in this process, with no server. It has a Client's methods, answers and errors.

    `paths` are map files, archives or folders, as for the server. With none, it has the
    built-in maps. `up` is the up axis of meshes whose format does not state one.

    Threads may share an engine. A large call releases the GIL, uses every core, and stops
    at Ctrl-C.
    """

    def __init__(self, *paths: str | os.PathLike[str], up: str | None = None) -> None:
        if (compiled := _compiled.load("_engine")) is None:
            raise ModuleNotFoundError(
                "this copy of hullcast is the client alone, which needs a server. For Engine, run "
                "`./dev wheel` in Hullcast's source, and then "
                "`pip install --force-reinstall build/wheels/*.whl`: see docs/installing.md",
                name="hullcast._engine",
            )
        if up is not None and (not isinstance(up, str) or up.lower() not in ("y", "z")):
            raise InvalidArgumentError(f"up must be y or z, not {up!r}")
        service: Service = compiled.open_service(list(map(_path_bytes, paths)), up or "")
        self._service: Service | None = service
        for warning in service.warnings():
            warnings.warn(warning, RuntimeWarning, stacklevel=2)

    def close(self) -> None:
        """Frees the maps and the threads, as soon as no request is using them."""
        self._service = None

    def __reduce__(self) -> NoReturn:
        raise TypeError("an Engine cannot be pickled or copied: make one in each process")

    def _start(self, piece: Piece) -> "Call":
        if (service := self._service) is None:
            raise ValueError("the engine is closed")
        return service.start(piece.method.name, piece.head(), piece.tail and piece.tail[1])

    def _finish(self, piece: Piece, call: "Call") -> Any:
        response = piece.method.response.read(call.wait())
        if piece.tail:
            # The results stay in the buffer that they were written to.
            object.__setattr__(response, "packed", memoryview(call))
        return piece.accept(response)

    def _ask(self, piece: Piece) -> Any:
        return self._finish(piece, self._start(piece))

    def _ask_all(self, pieces: Sequence[Piece]) -> list[Any]:
        """The workers answer the next pieces while this thread reads the results of one."""
        answers: list[Any] = []
        calls: collections.deque[Call] = collections.deque()

        def finish_until(most_left: int) -> None:
            while len(calls) > most_left:
                answers.append(self._finish(pieces[len(answers)], calls.popleft()))

        try:
            for piece in pieces:
                finish_until(PIECES_IN_FLIGHT - 1)
                try:
                    calls.append(self._start(piece))
                except HullcastError:
                    finish_until(0)  # An earlier piece's error comes first.
                    raise
            finish_until(0)
        finally:
            for call in calls:
                call.cancel()
        return answers
