"""hullcast.Client as it is without the wheel, in a process that has the compiled modules."""

import functools
from unittest import mock

import grpc

import hullcast
from hullcast import _channel, _wire


class ClientAlone(hullcast.Client):
    """It uses grpcio and the generated codec. No other thread may use a client meanwhile."""

    def __init__(self, server, **options):
        grpcio = functools.partial(_channel.GrpcioChannel, grpc)
        with mock.patch("hullcast.client.open_blocking", grpcio):
            super().__init__(server, **options)

    def _run(self, job):
        # Not mock.patch, whose cost would show in the benchmarks.
        compiled_codec, _wire.compiled_codec = _wire.compiled_codec, lambda: None
        try:
            return super()._run(job)
        finally:
            _wire.compiled_codec = compiled_codec
