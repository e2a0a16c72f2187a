"""The command line's JSON, against protobuf's own."""

import dataclasses
import json

import pytest
from google.protobuf import json_format

from hullcast import _wire
from tests.bench.harness import rpc_of
from tests.bench.load import as_json
from tests.support.traffic import channel_to, on_the_wire
from tests.support.workloads import workloads

FEATURES = workloads(40, seed=3)


def shape(value):
    """Its keys, its text and its types, without the digits of its floats."""
    if isinstance(value, dict):
        return {key: shape(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(shape, value))
    return value if isinstance(value, str | bool) else "a number"


def check(server, command, request):
    method = _wire.SERVICE.methods_by_name[rpc_of(request)]
    response = _wire.codec_of(method.output_type).wire
    path, question = on_the_wire(request)
    with channel_to(server.address) as channel:
        expected = response.FromString(channel.unary_unary(path)(question))
    printed = server.cli(command, stdin=as_json([request])).stdout
    assert json_format.Parse(printed, response()) == expected
    in_full = json_format.MessageToDict(
        expected, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
    )
    assert shape(json.loads(printed)) == shape(in_full)
    return printed


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("feature", FEATURES)
def test_every_answer_reads_back_to_the_bit(server, feature, packed):
    (request,) = FEATURES[feature].requests(40, packed)
    check(server, FEATURES[feature].kind.command, dataclasses.replace(request, id=2**64 - 1))


def test_text_stays_text(server):
    (request,) = FEATURES["arcs"].requests(40)
    assert "error" in check(server, "trace", dataclasses.replace(request, map='"\\\n\u00e9</'))
