"""The client of Hullcast, a collision query service.

with hullcast.Client("127.0.0.1:50051") as client:
    print([map.name for map in client.maps()])
"""

from hullcast import errors, messages
from hullcast.aim import AIM_RECORD, AIM_RESULT_RECORD
from hullcast.check import CHECK_RECORD, CUBIC_RECORD
from hullcast.client import AsyncClient as AsyncClient
from hullcast.client import Client as Client
from hullcast.errors import *
from hullcast.messages import *
from hullcast.target_scan import SCAN_RECORD, SCAN_RESULT_RECORD, Sightings
from hullcast.trace import ARC_RECORD, SHORT_TRACE_RECORD, TRACE_RECORD

__all__ = ["AsyncClient", "Client"]
__all__ += ["AIM_RECORD", "AIM_RESULT_RECORD", "ARC_RECORD", "SHORT_TRACE_RECORD", "TRACE_RECORD"]
__all__ += ["SCAN_RECORD", "SCAN_RESULT_RECORD", "Sightings"]
__all__ += ["CHECK_RECORD", "CUBIC_RECORD"]
__all__ += errors.__all__
__all__ += messages.__all__
