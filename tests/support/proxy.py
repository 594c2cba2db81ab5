"""A proxy before several servers, which can lose their replies."""

import itertools
import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

_BAD_GATEWAY = b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class Proxy(ThreadingTCPServer):
    """Gives each connection to the next server that accepts it."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, ports):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.lost = 0
        self._ports = ports
        self._turns = itertools.count()
        self._to_lose = []
        self._lock = threading.Lock()

    def point_at(self, *ports):
        self._ports = ports

    def lose_reply_to(self, *beginnings):
        """The next request that begins like one of these is carried out, but gets no reply."""
        self._to_lose.append(tuple(text.encode() for text in beginnings))

    def calm(self):
        with self._lock:
            self._to_lose.clear()

    def loses(self, request):
        with self._lock:
            if doomed := next(filter(request.startswith, self._to_lose), None):
                self._to_lose.remove(doomed)
                self.lost += 1
            return bool(doomed)

    def connect(self):
        first = next(self._turns) % len(self._ports)
        for port in self._ports[first:] + self._ports[:first]:
            with suppress(OSError):
                return socket.create_connection(("127.0.0.1", port))
        return None


class _Relay(BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            if (server := self.server.connect()) is None:
                self.request.recv(2**16)
                self.request.sendall(_BAD_GATEWAY)
                return
            with server:
                self._relay(self.request, server)

    def _relay(self, client, server):
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        losing = False
        while True:
            source = select.select([client, server], [], [])[0][0]
            data = source.recv(2**16)
            if not data or (losing and source is server):
                return
            losing = losing or (source is client and self.server.loses(data))
            (server if source is client else client).sendall(data)


@contextmanager
def running(*ports):
    with Proxy(ports) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
