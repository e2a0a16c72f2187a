"""ListMaps: which maps are loaded?"""

from hullcast._rpc import Job, call
from hullcast.messages import ListMapsRequest, MapInfo


def maps() -> Job[tuple[MapInfo, ...]]:
    """The server's maps, sorted by name."""
    return call(ListMapsRequest()).then(lambda response: response.maps)
