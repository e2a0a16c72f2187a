"""`hullcast draw`: what a picture shows is what the queries answer."""

import base64
import json

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from hullcast import Outcome, Verdict
from tests.draw import images
from tests.draw.picture import draw
from tests.support.files import data_path
from tests.support.server import Server

POUNCE = "trace --map=arena --preset=dragoon --start=0,0,24 --velocity=500,0,550 --duration=2"
PEEK = "scan --map=village --from=5,13,0 --to=5,8,0"
LEDGE = "scan --map=arena --from=player@0,0,25 --to=player@640,0,153"


def test_the_images_in_the_docs_are_current(server):
    kept = {path.name: path.read_text(encoding="utf-8") for path in images.FOLDER.iterdir()}
    drawn = images.draw_all(server)
    stale = [name for name in kept | drawn if kept.get(name) != drawn.get(name)]
    assert not stale, "run: PYTHONPATH=client/python python -m tests.draw.images"


def test_the_images_do_not_depend_on_the_instruction_set(server):
    with pytest.raises(RuntimeError, match="not one of this CPU's") as refusal:
        Server("--instruction_set=list")
    plainest = str(refusal.value).split()[-1]
    with Server(f"--instruction_set={plainest}") as plain:
        assert images.draw_all(plain) == images.draw_all(server)


def test_an_arc_has_its_strike_box_and_normal_where_the_answer_does(server, client):
    result = client.trace((0, 0, 24), (500, 0, 550), 2, map="arena", preset="dragoon")
    x, y, z = result.position
    box = client.preset_box("dragoon")
    picture = draw(server, POUNCE)
    above, side = picture.panels
    assert above.marks("strike") == [approx((x, y), abs=1)]
    assert side.marks("strike") == [approx((x, z), abs=1)]
    (outline,) = side.lines("box-at-the-strike")
    assert outline.min(axis=0) == approx((x + box.mins.x, z + box.mins.z), abs=1)
    assert outline.max(axis=0) == approx((x + box.maxs.x, z + box.maxs.z), abs=1)
    tail, tip = side.lines("normal")[0]
    assert (tip - tail) / np.linalg.norm(tip - tail) == approx((0, 1), abs=0.01)

    (arc,) = side.lines("arc")
    time = arc[:, 0] / 500
    assert arc[:, 1] == approx(24 + 550 * time - 400 * time**2, abs=1)
    assert side.covers("solid-struck", [(400, 120), (370, 120), (400, 136)]).tolist() == [1, 0, 0]
    assert {"arc", "strike", "normal", "box at the strike", "solid struck"} <= set(picture.legend)
    assert side.scale_bar == (approx(100, abs=1), "100 units")


def test_bounces_follow_one_another(server, client):
    result = client.trace((0, -300, 50), (-500, 100, 200), 1.4, map="arena", max_bounces=8)
    above, side = draw(
        server,
        "trace --map=arena --start=0,-300,50 --velocity=-500,100,200 --duration=1.4",
        "--max_bounces=8",
    ).panels
    assert len(result.strikes) > 2
    assert above.marks("strike") == [approx(each.position[:2], abs=1) for each in result.strikes]
    assert above.marks("end") == [approx(result.end.position[:2], abs=1)]
    assert len(side.lines("the-section-turns")) == 1


def test_a_slide_is_drawn_along_its_legs(server):
    # Pulled against the ledge's side, it slides straight down it.
    above, _ = draw(
        server,
        "trace --map=arena --start=380,0,100 --velocity=0,0,0 --duration=2 --slide",
        "--acceleration=200,100,-800",
    ).panels
    assert above.marks("strike") == [approx((384, 2), abs=0.5), approx((384, 12.5), abs=0.5)]
    assert np.concatenate(above.lines("arc"))[:, 0].max() == approx(384, abs=0.5)


def test_an_aimed_jump_is_drawn_with_its_step(server):
    above, _ = draw(
        server,
        "aim --map=arena --preset=player --start=270,0,94 --target=380,0,128 --speed=320",
        "--vertical_speed=270",
        "--slide",
    ).panels
    assert above.marks("strike") == [approx((369, 0), abs=1)] * 2


def test_a_placed_door_and_an_obstacle_are_drawn_where_the_request_puts_them(server):
    through = "trace --map=arena --start=-400,0,64 --velocity=400,0,0 --duration=1"
    through += " --acceleration=0,0,0 --obstacles=7,-100,-20,100,-60,20,140"
    places = [(144, 40), (144, 220), (320, 120)]
    shut = draw(server, through, "--preset=player").panels[1]
    assert shut.covers("solid-struck", places[:1]).all()
    opened = draw(server, through, "--placements=1,0,0,120").panels[1]
    assert opened.covers("door-or-platform", places).tolist() == [0, 1, 0]
    assert opened.covers("body", places).tolist() == [0, 0, 1]
    assert not draw(server, through, "--world_only", "--ignore_id=7").panels[1].lines("body")


def test_an_aim_shows_the_arcs_that_arrive_and_those_that_do_not(server):
    aim = "aim --map=arena --start=0,200,50 --target=-500,200,50"
    side = draw(server, aim, "--speed=700").panels[1]
    assert side.lines("arc")[0][-1] == approx((500, 50), abs=1)
    assert side.lines("blocked-arc")[0][-1] == approx((240, 114.6), abs=1)
    assert side.lines("the-rest-of-it")[0][-1] == approx((500, 50), abs=1)
    short = draw(server, aim, "--speed=100")
    assert "out of range" in short.texts
    assert short.panels[0].marks("target") == [approx((-500, 200), abs=1)]


def test_a_section_of_a_real_map_is_solid_where_traces_say_so():
    with Server(data_path("quake/plat23.bsp")) as server, server.client() as client:
        side = draw(
            server, "aim --start=-1300,1903,200 --target=-500,1903,200 --speed=1 --blocked_by=shot"
        ).panels[1]
        places = np.random.default_rng(1).uniform((-100, -150), (900, 550), (2000, 2))
        arcs = [(u - 1300, 1903, z, 0, 0, 0, 0) for u, z in places]
        solid = client.trace_array(arcs, blocked_by="shot")["outcome"] != Outcome.CLEAR
        drawn = np.any([side.covers(name, places) for name in ("solid", "solid-struck", "sky")], 0)
        assert 50 < solid.sum() < 1000
        assert np.sum(drawn != solid) < 0.05 * solid.sum()
        assert draw(server, "").size < 200_000


def test_a_check_shows_its_contacts_inside_its_cells_and_hulls(server, client):
    curve = [(12, 2), (12, 8), (20, 6), (20, 14)]
    result = client.check([curve], map="warehouse", clearance=1.5)
    picture = draw(server, "check --map=warehouse --clearance=1.5", "--curve=12,2 12,8 20,6 20,14")
    (panel,) = picture.panels
    assert panel.marks("contact") == [approx(each.point, abs=0.03) for each in result.contacts]
    assert len(panel.lines("segment-touched")) == len(result.contacts) == 2
    inner = panel.lines("trajectory")[0][5:-5] + 0.003
    assert panel.covers("cell-searched", inner).all()
    assert panel.covers("hull", inner).all()
    assert "rack A1" in picture.texts


@pytest.mark.parametrize("name", ["random512-20-0.map", "jungfernstieg-obstacles.geojson"])
def test_blocked_areas_are_filled_where_checks_say_inside(name):
    with Server(data_path(f"planar/{name}")) as server, server.client() as client:
        (info,) = client.maps()
        low, size = np.array(info.low), np.subtract(info.high, info.low)
        corners = (low - size * 0.01, low + size * 0.06)
        if not name.endswith(".map"):
            corners = (low + size * 0.4, low + size * 0.6)
        region = ",".join(map(str, np.ravel(corners)))
        (panel,) = draw(server, f"--region={region}").panels
        points = np.random.default_rng(2).uniform(*corners, (1000, 2))
        inside = client.check_array(np.repeat(points[:, None], 4, 1))["verdict"] == Verdict.INSIDE
        assert 0.05 < inside.mean() < 0.95
        assert np.mean(panel.covers("blocked-area", points) == inside) > 0.98
        assert draw(server, "").size < 500_000


def test_two_scans_side_by_side_differ_at_the_head(server):
    picture = draw(server, PEEK, "--method=openxcom", "--versus=fixed")
    _, today, fixed = picture.panels
    assert today.title == "OPENXCOM: hidden, 0 of 37 probes clear"
    assert fixed.title == "FIXED: visible, 5 of 37 probes clear"
    assert not today.marks("clear-probe")
    assert not today.covers("target", today.marks("probe-that-strikes-nothing")).any()
    assert len(fixed.marks("clear-probe")) == 3
    assert fixed.covers("target", fixed.marks("clear-probe")).all()
    assert fixed.covers("target-out-of-sight", fixed.marks("blocked-probe")).all()


def test_an_exact_scan_shows_the_part_that_neither_ledge_nor_smoke_hides(server):
    above, view = draw(server, LEDGE, "--smoke=320,60,110,60").panels
    assert view.title.startswith("EXACT: visible")
    # The smoke reaches the middle from the left, and the ledge hides all but the head.
    places = [(8, 27), (-8, 27), (8, 0)]
    assert view.covers("visible-part", places).tolist() == [1, 0, 0]
    assert view.covers("smoke", places).tolist() == [0, 1, 0]
    assert any(view.covers("visible-part", view.marks("aim-point")))
    assert "smoke" in draw(server, LEDGE, "--smoke=320,0,110,99").legend
    assert not draw(server, LEDGE, "--smoke=320,0,110,99").panels[1].lines("visible-part")
    assert above.marks("observer")


def test_a_packed_view_draws_as_its_scan_does(server):
    rows = np.array([[0] * 9, [0, 0, 51.4, 625, -15, 129, 655, 15, 185]], "<f4")
    packed = json.dumps({"map": "arena", "packed_views": base64.b64encode(rows).decode()})
    view = draw(server, "scan", "--query=1", stdin=packed).panels[1]
    wanted = draw(server, LEDGE).panels[1]
    assert np.vstack(view.lines("visible-part")) == approx(np.vstack(wanted.lines("visible-part")))


def test_the_observers_left_is_on_the_left(server):
    """Both look north, but y grows south on one map and north on the other."""
    for scan in (
        "scan --map=village --from=1,19,0 --to=1,17,0,40 --bystander=0,17,0",
        "scan --map=arena --from=player@0,0,25 --to=player@0,200,25 --bystander=player@-36,200,25",
    ):
        view = draw(server, scan).panels[1]
        assert view.lines("body")
        assert all(ring[:, 0].max() < 0 for ring in view.lines("body"))


def test_queries_draw_on_the_other_kinds_of_map(server):
    band = draw(server, "check --map=arena --heights=18,56", "--curve=0,0 200,300 500,100")
    (panel,) = band.panels
    assert panel.covers("solid", [(400, 200), (370, 200)]).tolist() == [1, 0]
    assert panel.marks("contact")[0][0] == approx(384, abs=1)
    assert panel.lines("segment-touched")[0][:, 0] == approx([384, 384], abs=1)

    view = draw(server, LEDGE, "--method=fixed").panels[1]
    assert view.title.startswith("FIXED: visible")
    assert view.covers("target", view.marks("clear-probe")).mean() > 0.8
    assert view.covers("target-out-of-sight", view.marks("blocked-probe")).mean() > 0.8

    throw = "trace --map=village --start=88,216,10 --velocity=0,-100,0 --acceleration=0,0,0"
    above, side = draw(server, throw, "--duration=1").panels
    assert above.marks("strike") == [approx((88, 162), abs=1)]
    assert side.covers("solid-struck", [(55, 10), (52, 10)]).tolist() == [1, 0]
    assert side.scale_bar[1].endswith("voxels")


def test_a_band_of_voxels_shows_only_the_parts_in_its_mask(server):
    check = "check --map=village --heights=3,20 --curve=88,200,88,150"
    for mask, is_drawn in ((4, True), (8, False)):
        (panel,) = draw(server, check, f"--contents_mask={mask}").panels
        assert panel.covers("solid", [(100, 161)]).tolist() == [is_drawn]


def test_a_battles_units_are_marked_at_their_middles(server):
    picture = draw(server, "--map=village")
    soldier, _, tank, *others = picture.panels[0].marks("unit")
    assert (soldier, tank) == (approx((88, 216), abs=0.5), approx((176, 32), abs=0.5))
    assert len(others) == 2


def test_a_json_line_draws_as_flags_do_whether_listed_or_packed(server):
    listed = {"start": {"z": 24}, "velocity": {"x": 500, "z": 550}, "duration": 2}
    packed = np.float32([[0, 0, 99, 0, 0, 0, 1], [0, 0, 24, 500, 0, 550, 2]]).tobytes()
    expected = draw(server, POUNCE).panels[1].lines("arc")
    for queries in ({"arcs": [{}, listed]}, {"packed": base64.b64encode(packed).decode()}):
        line = json.dumps({"preset": "PRESET_DRAGOON", **queries})
        picture = draw(server, "trace --map=arena --query=1", stdin=line)
        assert "ParabolicTrace on arena, query 1 of 2" in picture.texts
        assert np.array_equal(picture.panels[1].lines("arc"), expected)

    survey = "--observers=2,1 --targets=1,2 --query=3"
    units = "scan --map=village --bystander=5,13,0 --bystander=5,8,0"
    assert draw(server, f"{units} {survey}").panels[1].title == draw(server, PEEK).panels[1].title


def test_names_stay_text(tmp_path):
    names = [
        "</text><script>alert(1)</script>",
        "a & b &amp; <!-- ]]> \"q\" 'r' %s %n",
        "Größe 倉庫 🚚",
        "bell\a nul\0 line\n \ufffe \uffff",
    ]
    features = [
        {
            "type": "Feature",
            "properties": {"name": name},
            "geometry": {"type": "LineString", "coordinates": [[0, 10 * i], [100, 10 * i]]},
        }
        for i, name in enumerate([*names, "長" * 5000])
    ]
    title = "<svg onload='x'>&"
    path = tmp_path / f"{title}.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    with Server(path) as server:
        alone = draw(server, "")
        checked = draw(server, "check", "--curve=50,-5 50,45")
    assert {title, names[0], names[2]} <= set(alone.texts)
    assert any(text.endswith("長…") for text in alone.texts)
    assert f"BezierCheck on {title}" in checked.texts
    for shown in (*names[:3], r"bell\x07 nul\x00 line\x0a \xef\xbf\xbe"):
        assert any(shown in text for text in checked.texts)


@pytest.mark.parametrize(
    "command",
    [
        "trace --map=arena --start=0,0,-10 --duration=0",
        "trace --map=arena --start=0,0,100 --duration=5",
        "trace --map=arena --start=1e9,1e9,1e9 --velocity=1e9,0,1e9 --duration=1e9",
        "trace --map=arena --start=0,0,100 --velocity=300,0,0 --acceleration=0,500,0 --duration=3",
        "aim --map=arena --start=0,0,50 --speed=700 --target_id=7 --obstacles=7,85,85,0,99,99,56",
        "check --map=warehouse --curve=5,11",
        "check --map=warehouse --curve=-1e300,0,1e300,1e300,0,1e-300 --distance",
        "check --map=warehouse --curve=1,1,9,9 --curve=20,5,30,5 --clearance=1e300",
        "check --obstacles_only --obstacle=-1,0,1,0 --curve=0,-1,4,0,0,1 --method=hull",
        "check --obstacles_only --curve=0,0,1e-300,0",
        f"{PEEK} --look_from=88,136,20",
        f"{PEEK} --look_from=88,136,40 --origin=weapon",
        "--map=village --below=20 --region=0,0,100,50",
        "--map=arena --region=1e20,1e20,2e20,2e20",
        "--map=warehouse --y_down",
    ],
)
def test_odd_requests_give_sound_pictures(server, command):
    picture = draw(server, command)
    assert picture.size < 100_000
    for element in picture.root.iter():
        assert not any("nan" in value or "inf" in value for value in element.attrib.values())


@pytest.mark.parametrize(
    ("command", "stdin", "cause"),
    [
        ("", "", "map"),
        ("--map=nowhere", "", "nowhere"),
        ("maps", "", "draw takes trace, aim, sweep, check or scan"),
        ("trace --map=arena --start=0,0,50", "", "duration"),
        ("trace --map=arena", "{}\n{}", "one request"),
        ("trace --map=arena", '{"packed": "AAAA"}', "records of 28 bytes"),
        (f"{POUNCE} --query=1", "", "no query 1"),
        (f"{POUNCE} --versus=fixed", "", "--versus"),
        (f"{POUNCE} --below=5", "", "--below"),
        (f"{PEEK} --versus=psychic", "", "--versus"),
        ("scan --map=village --from=5,13,0 --target=1", "", "the observer is the target"),
        ("--map=arena --region=1,2,1,5", "", "--region"),
        ("--map=warehouse --below=1", "", "planar"),
    ],
)
def test_a_mistake_is_named_and_draws_nothing(server, command, stdin, cause):
    done = server.cli("draw", *command.split(), stdin=stdin)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


@pytest.mark.parametrize(("reach", "hidden"), [(1, True), (20, False)])
def test_a_surveys_pair_is_drawn_with_the_surveys_answer(server, reach, hidden):
    units = ("--bystander=5,13,0", "--bystander=5,8,0", "--observers=1", "--targets=2")
    flags = ("scan", "--map=village", *units, f"--range={reach}")
    assert ("sees nobody" in server.cli(*flags).stdout) == hidden
    run = server.cli("draw", *flags)
    assert (run.returncode, "hidden: outside the range" in run.stdout) == (0, hidden)
