"""Keeps the ghz configs true to the protos, without ghz."""

import pytest
from google.protobuf import json_format

import hullcast
from hullcast import _wire
from tests.load.scenario import scenarios
from tests.support.server import Server


def send_one_call(client, scenario, **changes):
    codec = _wire.codec_of(_wire.SERVICE.methods_by_name[scenario.rpc].input_type)
    parsed = [json_format.ParseDict(each | changes, codec.wire()) for each in scenario.requests]
    cycle = [codec.to_plain(message) for message in parsed]
    client.call_many(cycle[i % len(cycle)] for i in range(scenario.requests_per_call))


def test_every_rpc_has_a_config():
    assert {scenario.rpc for scenario in scenarios()} == set(_wire.SERVICE.methods_by_name)


def test_the_data_is_answered_and_the_check_notices_when_it_is_not():
    with Server("--metrics_listen=127.0.0.1:0") as server, server.client() as client:
        for scenario in scenarios():
            send_one_call(client, scenario)
            assert scenario.faults(1, server.metrics()) == []
            assert "answered" in scenario.faults(2, server.metrics())[0]

        spoilt = scenarios()[0]
        with pytest.raises(hullcast.NotFoundError):
            send_one_call(client, spoilt, map="nowhere")
        assert "NOT_FOUND" in spoilt.faults(1, server.metrics())[0]
