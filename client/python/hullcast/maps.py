"""ListMaps: which maps are loaded?"""

from hullcast._rpc import Job, call
from hullcast.messages import ListMapsRequest, MapInfo, NodeRun


def maps() -> Job[tuple[MapInfo, ...]]:
    """The server's maps, sorted by name."""
    return call(ListMapsRequest()).then(lambda response: response.maps)


def nodes(map: str = "") -> Job[tuple[NodeRun, ...]]:
    """The node and material of each run of a mesh's faces, to resolve packed results.

    The face `id` is in the last run whose `first_id` is no greater.
    """
    return call(ListMapsRequest(nodes_of=map)).then(lambda response: response.nodes)
