"""The client of Hullcast, a collision query service. Engine answers in process instead.

with hullcast.Client("127.0.0.1:50051") as client:
    print([map.name for map in client.maps()])
"""

import importlib
from typing import TYPE_CHECKING, Any

from hullcast import curves, errors, messages
from hullcast.engine import Engine as Engine
from hullcast.errors import *
from hullcast.messages import *
from hullcast.target_scan import Sightings

if TYPE_CHECKING:
    from hullcast.client import AsyncClient as AsyncClient
    from hullcast.client import Client as Client
else:

    def __getattr__(name: str) -> Any:
        """Imports the clients on first use, so that an Engine never imports grpc."""
        if name not in ("AsyncClient", "Client"):
            raise AttributeError(f"module 'hullcast' has no attribute {name!r}")
        return getattr(importlib.import_module("hullcast.client"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = ["AsyncClient", "Client", "Engine", "Sightings", "curves"]
__all__ += errors.__all__
__all__ += messages.__all__
