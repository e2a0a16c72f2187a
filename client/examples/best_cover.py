"""Finds the safest tile from which a unit still has a shot at a given enemy.

A ghost of the unit is put on every tile that it could stand on. One survey asks
which ghosts can shoot the enemy, and another how much of each the enemies see.
With a server on the built-in maps:

    python client/examples/best_cover.py --map village --unit 1 --enemy 2
"""

import argparse
import dataclasses

import numpy as np

import hullcast

SIGHT_RANGE = 20  # Tiles, as in the game.


def footprint(tile: hullcast.Tile, size: int) -> set[hullcast.Tile]:
    steps = range(size)
    return {hullcast.Tile(tile.x + dx, tile.y + dy, tile.z) for dx in steps for dy in steps}


def free_tiles(battle: hullcast.GetBattleResponse, unit: hullcast.Unit) -> list[hullcast.Tile]:
    """Where `unit` has room to stand. A real AI would keep those that it can walk to."""
    sizes = {each.type: each.size for each in battle.types}

    def size_of(each: hullcast.Unit) -> int:
        return each.size or sizes[each.type] or 1

    free = set(battle.standable)
    for other in battle.units:
        if other is not unit and isinstance(other.tile, hullcast.Tile):
            free -= footprint(other.tile, size_of(other))
    return [tile for tile in battle.standable if footprint(tile, size_of(unit)) <= free]


def best_cover(
    client: hullcast.Client | hullcast.Engine, map_name: str, unit_id: int, enemy_id: int
) -> str:
    battle = client.battle(map_name)
    units = {unit.id or 0: unit for unit in battle.units}
    if not {unit_id, enemy_id} <= units.keys():
        raise SystemExit(f"the battle's units are {sorted(units)}")
    if units[unit_id].faction == units[enemy_id].faction:
        raise SystemExit(f"units {unit_id} and {enemy_id} are on the same side")
    enemies = [id_ for id_, unit in units.items() if unit.faction == units[enemy_id].faction]
    ghosts = {
        id_: dataclasses.replace(units[unit_id], id=id_, tile=tile, ghost=True, stands_for=unit_id)
        for id_, tile in enumerate(free_tiles(battle, units[unit_id]), start=max(units) + 1)
    }
    everyone = [*units.values(), *ghosts.values()]

    shots = client.survey(
        ghosts, [enemy_id], SIGHT_RANGE, map=map_name, units=everyone, origin="weapon"
    )
    with_shot = [id_ for id_, clear in zip(ghosts, shots.visible[:, 0], strict=True) if clear]
    if not with_shot:
        return f"no tile has a shot at unit {enemy_id}"

    seen = client.survey(
        enemies, with_shot, SIGHT_RANGE, map=map_name, units=everyone, exposure=True
    )
    assert seen.exposure is not None
    danger = seen.exposure.sum(axis=0)
    best = int(np.argmin(danger))
    return (
        f"{len(with_shot)} of {len(ghosts)} tiles have a shot at unit {enemy_id}\n"
        f"the safest is {ghosts[with_shot[best]].tile}: seen by {seen.visible[:, best].sum()} "
        f"of {len(enemies)} enemies, with a total exposure of {danger[best]:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--open", metavar="PATH", help="answer from this file, with no server")
    parser.add_argument("--map", default="village", help="a saved battle")
    parser.add_argument("--unit", type=int, default=1, help="the id of who is to move")
    parser.add_argument("--enemy", type=int, default=2, help="the id of who is to be shot")
    options = parser.parse_args()
    try:
        client = hullcast.Engine(options.open) if options.open else hullcast.Client(options.server)
        with client:
            print(best_cover(client, options.map, options.unit, options.enemy))
    except hullcast.HullcastError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
