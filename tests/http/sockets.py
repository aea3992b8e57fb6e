"""HTTP on a bare socket, for requests that no client library would send."""

import http.client
import socket

from support.server import PATIENCE, Reply


def connect(server, first_bytes=b""):
    connection = socket.create_connection((server.host, server.port), timeout=PATIENCE)
    connection.sendall(first_bytes)
    return connection


def post_head(*headers):
    return "\r\n".join(["POST /rewrite HTTP/1.1", "Host: test", *headers, "", ""]).encode()


def read_reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Reply(response.status, response.headers, response.read())


def raw_request(server, data):
    with connect(server, data) as connection:
        return read_reply(connection)
