"""The client of Hullcast, a collision query service.

with hullcast.Client("127.0.0.1:50051") as client:
    print([map.name for map in client.maps()])
"""

from hullcast import curves, errors, messages
from hullcast.client import AsyncClient as AsyncClient
from hullcast.client import Client as Client
from hullcast.errors import *
from hullcast.messages import *
from hullcast.target_scan import Sightings

__all__ = ["AsyncClient", "Client", "Sightings", "curves"]
__all__ += errors.__all__
__all__ += messages.__all__
