"""What the page's server refuses, and that none of it troubles the bridge."""

import asyncio
import socket
import sys

import aiohttp
import pytest
from yarl import URL

from pitlink.testing import VirtualBoard
from pitlink.web import routes
from pitlink.web.calls import COMMANDS
from pitlink.web.key import stored_key
from tests.support import TRAINER
from tests.support.daemon import Daemon, address_of, key_of, pitlink

ROUTES = [("GET", "/"), ("GET", "/main.js"), ("GET", "/live"), ("POST", "/edit"), ("GET", "/x")]


@pytest.fixture
async def client(panel_file):
    with Daemon(panel_file, "--virtual", "--bench") as daemon:
        daemon.wait_for("is live")
        address = address_of(daemon)
        headers = {"Origin": address[:-1], "Authorization": f"Bearer {key_of(daemon)}"}
        async with aiohttp.ClientSession(address, headers=headers) as http:
            yield http, daemon


def live(daemon):
    return f"/live?key={key_of(daemon)}"


async def frame_with(page, wanted):
    while not wanted(frame := await page.receive_json(timeout=30)):
        await page.send_json({"do": "next"})
    return frame


async def test_other_hosts_and_origins_are_refused_on_every_route(client):
    http, daemon = client
    port = URL(address_of(daemon)).port
    strangers = [
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Host": f"other.invalid:{port}", "Origin": f"http://other.invalid:{port}"},
    ]
    for headers in strangers:
        for method, path in ROUTES:
            async with http.request(method, path, headers=headers) as response:
                assert response.status == 403
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await http.ws_connect("/live", headers=headers)
    async with aiohttp.ClientSession(address_of(daemon)) as nameless:
        answers = [await nameless.request(*route) for route in ROUTES]
        assert [it.status for it in answers] == [200, 200, 403, 403, 403]
        assert all("default-src 'none'" in it.headers["Content-Security-Policy"] for it in answers)


async def test_bad_requests_get_an_error_and_no_traceback(client):
    http, daemon = client
    for body, status in [
        (b"{", 400),
        (b" " * 70_000, 413),
        (b'{"control": "p.none", "sim": "flightgear", "toml": "", "base": ""}', 422),
        (b'{"control": "p.horn", "sim": "other", "toml": "", "base": ""}', 422),
        (b'{"control": "p.horn", "sim": "flightgear", "toml": "1\\n[x]", "base": ""}', 422),
        (b'{"control": "p.horn", "sim": "flightgear", "toml": "/no/base"}', 400),
    ]:
        async with http.post("/binding/save", data=body) as response:
            assert response.status == status
            assert (await response.json())["error"]
    assert (await http.get(URL("/%2e%2e/routes.py", encoded=True))).status == 404
    assert (await http.get("/live")).status == 400
    reader, writer = await asyncio.open_connection("127.0.0.1", URL(address_of(daemon)).port)
    writer.write(b"\x16\x03\x01 not HTTP\r\n\r\n")
    assert b"400" in await reader.readline()
    writer.close()
    # A page may be closed while its request is on the way.
    address = URL(address_of(daemon))
    headers = {"Host": address.authority, **http.headers, "Content-Length": 99}
    _, writer = await asyncio.open_connection(address.host, address.port)
    lines = ["POST /read HTTP/1.1", *(f"{name}: {it}" for name, it in headers.items()), "", "{"]
    writer.write("\r\n".join(lines).encode())
    writer.close()
    for message in ("[]", '{"do": "turn", "control": "p.course", "detents": 1e9}', " " * 2000):
        async with http.ws_connect(live(daemon)) as page:
            await page.receive_json()
            await page.send_str(message)
            assert (await page.receive(30)).type is aiohttp.WSMsgType.CLOSE
    async with http.ws_connect(live(daemon)) as page:
        await page.send_json({"do": "set", "control": "p.lamp", "position": 1})
        await frame_with(page, lambda frame: "not an input" in str(frame.get("notices")))


async def test_a_page_that_falls_behind_gets_only_the_newest_state(client):
    http, daemon = client
    async with http.ws_connect("/live") as slow, http.ws_connect(live(daemon)) as quick:
        await slow.receive_json()
        await quick.send_json({"do": "turn", "control": "p.course", "detents": 50})
        await frame_with(quick, lambda it: "'050'" in str(it.get("states")))
        await slow.send_json({"do": "next"})
        assert (await slow.receive_json())["states"]["p.readout"]["says"] == "050"


async def test_a_real_board_is_shown_but_not_worked_and_aiohttp_waits_for_a_page():
    program = (sys.executable, "-X", "importtime", "-m", "pitlink")
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        VirtualBoard(TRAINER) as board,
        Daemon(
            TRAINER,
            "--bench",
            "--port",
            board.port,
            "--web",
            taken.getsockname()[1],
            program=program,
        ) as daemon,
    ):
        daemon.wait_for("is taken, so the page")
        daemon.wait_for("is live")
        assert not daemon.said("aiohttp")
        address = address_of(daemon)
        async with aiohttp.ClientSession(address) as http:
            page = await http.ws_connect("/live", origin=address[:-1])
            [drawn] = (await page.receive_json())["boards"]
            assert not any(control["workable"] for control in drawn["controls"])
            board.set("magnetos", 2)
            await page.send_json({"do": "next"})
            [row] = (await frame_with(page, lambda frame: frame.get("trail")))["trail"]
            assert (row["pin"], row["event"]) == ("GPIO21 closed", "L")
        daemon.wait_for("aiohttp")


def test_web_off_serves_nothing():
    with Daemon(TRAINER, "--bench", "--web", "off") as daemon:
        daemon.wait_for("running")
    assert not daemon.said("page")


@pytest.mark.parametrize("flags", [("--web", "70000"), ("--web", "off", "--virtual")])
def test_wrong_flags_are_explained(flags):
    done = pitlink("run", TRAINER, "--bench", *flags)
    assert done.returncode == 1
    assert "--web" in done.stderr


async def test_without_the_key_nothing_is_edited_or_moved_and_the_key_is_not_shown(client):
    http, daemon = client
    address, key = address_of(daemon), key_of(daemon)
    assert "/edit" in routes.calls()
    for offered in ("", "Bearer ", f"Bearer {key[:-1]}", "Bearer \u00e9"):
        for path in (path for path, handler in routes.calls().items() if handler.keyed):
            async with http.post(path, json={}, headers={"Authorization": offered}) as response:
                assert response.status == 403
    async with http.post("/undo", json={"number": 1}, headers={"Given-At": "-60"}) as response:
        assert "was dropped" in (await response.json())["error"]
    assert [name for name, it in COMMANDS.items() if not it.keyed] == ["next"]
    async with (
        aiohttp.ClientSession(address) as stranger,
        stranger.ws_connect("/live?key=wrong", origin=address[:-1]) as page,
    ):
        first = await page.receive_json()
        assert first["boards"] and key not in str(first)
        await page.send_json({"do": "turn", "control": "p.course", "detents": 5})
        assert "can only watch" in (await page.receive_json())["refused"]
    async with http.ws_connect(live(daemon)) as page:
        await page.send_json({"do": "turn", "control": "p.course", "detents": 100, "at": 0})
        await frame_with(page, lambda it: "did not answer" in str(it.get("notices")))
        await page.send_json({"do": "turn", "control": "p.course", "detents": 1})
        await page.send_json({"do": "next"})
        frame = await frame_with(page, lambda it: "p.readout" in it.get("states", ()))
        assert frame["states"]["p.readout"]["says"] == "001"


def test_the_key_is_private_and_lasts_until_it_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("PITLINK_HOME", str(tmp_path / "new"))
    key, path = stored_key(), tmp_path / "new" / "page-key"
    assert len(key) == 32 and stored_key() == key
    for damage in (b"", b"\xff"):
        path.write_bytes(damage)
        assert len(stored_key()) == 32 and stored_key() != key
    if sys.platform != "win32":
        assert path.stat().st_mode & 0o777 == 0o600
        key = stored_key()
        path.chmod(0o644)
        assert stored_key() != key and path.stat().st_mode & 0o777 == 0o600
