"""Takes the place of hidapi in the child process, so that Blinka can reach no real device. Its
reports go to the test's own MCP2221, if that is listening."""

import os
import socket


def _connect():
    return socket.create_connection(("127.0.0.1", int(os.environ["TEST_MCP2221_PORT"])), 30)


def enumerate():
    with _connect() as cable:
        cable.sendall(b"?".ljust(65))
        return [{"vendor_id": 0x04D8, "product_id": 0x00DD}] if cable.recv(64) else []


class device:
    def open(self, vendor, product):
        self._cable = _connect()

    def write(self, report):
        return self._cable.send(report)

    def read(self, count):
        if not (reply := self._cable.recv(count, socket.MSG_WAITALL)):
            raise OSError("read error")
        return list(reply)

    def close(self):
        self._cable.close()
