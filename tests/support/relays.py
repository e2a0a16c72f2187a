"""Stand-ins for a network that misbehaves, all on loopback."""

import contextlib
import socket
import socketserver
import struct
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

from tests.support.server import PATIENCE
from tests.support.traffic import channel_to


@contextlib.contextmanager
def _serving(server):
    with server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
            thread.join()


@contextlib.contextmanager
def rewriting_relay(server, rewrite):
    """Yields an address that answers with `rewrite(method's name, server's response)`."""

    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            def relay(requests, _context):
                for request in requests:
                    response = channel.unary_unary(details.method)(request, timeout=PATIENCE)
                    yield rewrite(details.method.rpartition("/")[2], response)
                    if details.method.rpartition("/")[2].startswith(("List", "Get", "Explain")):
                        return

            if "CollisionService" in details.method:
                return grpc.stream_stream_rpc_method_handler(relay)
            return None

    with channel_to(server.address) as channel, ThreadPoolExecutor(8) as threads:
        relay = grpc.server(threads, [Handler()], options=[("grpc.http2.max_ping_strikes", 0)])
        port = relay.add_insecure_port("127.0.0.1:0")
        relay.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            relay.stop(None).wait()


def _frames(source):
    """HTTP/2 frames, each as its type, its stream and all its bytes."""
    with contextlib.suppress(OSError):
        while len(head := source.read(9)) == 9:
            yield head[3], head[5:], head + source.read(int.from_bytes(head[:3]))


def resetting_relay(server, error_code, should_reset):
    """A context with an address that passes HTTP/2 on, and resets some streams.

    `should_reset` is asked about each DATA frame from the client.
    """
    data, rst_stream, preface_size = 0, 3, 24
    host, port = server.address.split(":")

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.lock = threading.Lock()
            with socket.create_connection((host, int(port))) as upstream:
                back = threading.Thread(target=self.pass_back, args=(upstream,))
                back.start()
                with contextlib.suppress(OSError):
                    self.pass_on(upstream)
                    upstream.shutdown(socket.SHUT_RDWR)
                back.join()

        def pass_on(self, upstream):
            upstream.sendall(self.rfile.read(preface_size))
            for kind, stream, frame in _frames(self.rfile):
                if kind == data and should_reset(frame):
                    reset = b"\0\0\4" + bytes([rst_stream, 0]) + stream + error_code.to_bytes(4)
                    self.reply(reset)
                    upstream.sendall(reset)
                else:
                    upstream.sendall(frame)

        def pass_back(self, upstream):
            with upstream.makefile("rb") as source:
                for _, _, frame in _frames(source):
                    self.reply(frame)

        def reply(self, frame):
            with self.lock, contextlib.suppress(OSError):
                self.request.sendall(frame)

    listener = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    listener.daemon_threads = True
    return _serving(listener)


def name_server(addresses):
    """A context with a DNS server, for which any name has the IPv4 `addresses` of the moment."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            query, listener = self.request
            question = query[12 : query.index(0, 12) + 5]
            hosts = list(addresses) if question.endswith(b"\0\1\0\1") else []
            reply = query[:2] + struct.pack("!5H", 0x8180, 1, len(hosts), 0, 0) + question
            for host in hosts:
                reply += struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(host)
            listener.sendto(reply, self.client_address)

    return _serving(socketserver.UDPServer(("127.0.0.1", 0), Handler))
