"""Bad maps among good ones: at start-up, on a reload, and under --check."""

import subprocess
import zipfile

import pytest

import hullcast
from tests.server.test_process import FAR_WALL, NEAR_WALL, names, refusal, verdict
from tests.support.files import BIN, data_path
from tests.support.server import PATIENCE, Server

METRICS = "--metrics_listen=127.0.0.1:0"
FAILED_RELOADS = 'hullcast_reload_failures_total{what="maps"}'
TORN_BSP = b"IBSP\x2e\0\0\0"


def write_package(path, **maps):
    with zipfile.ZipFile(path, "w") as package:
        for name, bsp in maps.items():
            package.writestr(f"maps/{name}.bsp", bsp)


def level(name):
    return data_path(f"quake/{name}.bsp").read_bytes()


def spoil(folder):
    """Adds one failure of each kind, and returns the names of the four with their causes."""
    (folder / "torn.wkt").write_text("LINESTRING(9 -1,")
    (folder / "pak.pk3").write_bytes(b"PK")
    write_package(folder / "sound.pk3", inner=TORN_BSP)
    (folder / "twin.wkt").write_text(NEAR_WALL)
    (folder / "TWIN.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    return {
        "torn": "torn.wkt: ",
        "pak": "pak.pk3: cannot open it",
        "inner": "sound.pk3: maps/inner.bsp: ",
        "twin": "two maps are named",
    }


def error_for(server, name):
    with server.client() as client, pytest.raises(hullcast.HullcastError) as raised:
        client.check([[(0, 0), (2, 0)]], map=name)
    return str(raised.value)


def check(*paths):
    command = [BIN / "hullcast-server", "--check", *paths]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)


def test_a_reload_and_a_restart_serve_the_rest_of_a_folder_alike(tmp_path):
    (tmp_path / "good.wkt").write_text(NEAR_WALL)
    with Server(tmp_path, METRICS) as reloaded:
        reloaded.reload()
        assert reloaded.metrics()["hullcast_bad_maps"] == 0
        assert reloaded.metrics()[FAILED_RELOADS] == 0
        causes = spoil(tmp_path)
        (tmp_path / "good.wkt").write_text(FAR_WALL)
        reloaded.reload()
        assert reloaded.metrics()[FAILED_RELOADS] == 1
        with Server(tmp_path, METRICS) as restarted:
            for server in (reloaded, restarted):
                assert names(server) == ["good"]
                assert verdict(server, "good") == "CLEAR"
                assert server.metrics()["hullcast_bad_maps"] == len(causes)
                for name, cause in causes.items():
                    assert cause in error_for(server, name.upper())
                    assert cause in server.log()
                    assert cause in server.cli("maps").stdout
                assert causes["pak"] in error_for(server, "perhaps_in_pak")
                assert "map: is needed" in error_for(server, "")

        for name in ("torn.wkt", "pak.pk3", "sound.pk3", "TWIN.obj"):
            (tmp_path / name).unlink()
        reloaded.reload()
        assert names(reloaded) == ["good", "twin"]
        assert reloaded.metrics()["hullcast_bad_maps"] == 0
        assert reloaded.metrics()[FAILED_RELOADS] == 1


def test_a_file_named_outright_stops_start_up(tmp_path):
    good = tmp_path / "good.wkt"
    good.write_text(NEAR_WALL)
    causes = spoil(tmp_path)
    assert causes["torn"] in refusal(good, tmp_path / "torn.wkt")
    assert causes["pak"] in refusal(good, tmp_path / "pak.pk3")
    assert causes["inner"] in refusal(good, tmp_path / "sound.pk3")
    assert causes["twin"] in refusal(good, tmp_path / "twin.wkt", tmp_path / "TWIN.obj")


def test_a_server_with_no_good_map_does_not_start(tmp_path):
    (tmp_path / "torn.bsp").write_bytes(TORN_BSP)
    said = refusal(tmp_path)
    assert f"error {tmp_path}/torn.bsp: " in said
    assert "no map could be loaded" in said


def test_a_damaged_package_keeps_its_maps_and_uncovers_no_older_one(tmp_path):
    write_package(tmp_path / "pak0.pk3", same=level("plat23"))
    write_package(tmp_path / "PAK1.pk3", same=level("atcshd"))
    with Server(tmp_path, data_path("quake/atcshd.bsp")) as server, server.client() as client:
        atcshd, same = client.maps()
        assert same.hash == atcshd.hash
        packages = [f"{tmp_path}/{name}.pk3: maps/same.bsp" for name in ("PAK1", "pak0")]
        assert " replaces ".join(packages) in server.log()
        (tmp_path / "PAK1.pk3").write_bytes(b"PK")
        server.reload()
        assert client.maps() == (atcshd, same)
        assert "keeping the old same" in server.log()


def test_a_folder_that_vanishes_keeps_its_maps_while_others_reload(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.wkt").write_text(NEAR_WALL)
    with Server(tmp_path / "a", tmp_path / "b") as server:
        (tmp_path / "a").rename(tmp_path / "unmounted")
        (tmp_path / "b/b.wkt").write_text(FAR_WALL)
        server.reload()
        assert (verdict(server, "a"), verdict(server, "b")) == ("COLLISION", "CLEAR")


def test_check_lists_every_bad_map(tmp_path):
    (tmp_path / "good.wkt").write_text(NEAR_WALL)
    run = check(tmp_path)
    assert (run.returncode, run.stdout) == (0, "")
    causes = [*spoil(tmp_path).values(), "gone.bsp: cannot read it"]
    run = check(tmp_path / "gone.bsp", tmp_path)
    assert (run.returncode, len(run.stdout.splitlines())) == (1, len(causes))
    assert all(cause in run.stdout for cause in causes)
    assert check().returncode == 1
