"""Tests that kill a sender count what the scripted site received, so it must count as a real server does."""

import socket

import pytest


@pytest.mark.parametrize(("sent", "received"), [(b"", []), (b"he", []), (b"hello", [b"hello"])])
def test_only_a_whole_request_is_received(site, sent, received):
    with socket.create_connection(site.server_address) as sender, sender.makefile("rb") as answer:
        sender.sendall(b"POST /push HTTP/1.1\r\nContent-Length: 5\r\n\r\n" + sent)
        sender.shutdown(socket.SHUT_WR)
        answer.read()

    assert [asked.body for asked in site.asked] == received
