"""The page for a tablet. A second loopback address stands for the home network."""

import re
import socket

import aiohttp
import psutil
import pytest

from pitlink.web import lan as chooser
from tests.support.daemon import Daemon, address_of, key_of, pitlink


def listening(daemon):
    process = psutil.Process(daemon.process.pid)
    sockets = (it for each in (process, *process.children()) for it in each.net_connections("tcp"))
    return {it.laddr.ip for it in sockets if it.status == psutil.CONN_LISTEN}


def test_without_the_flag_only_this_pc_is_served(panel_file):
    with Daemon(panel_file, "--bench") as daemon:
        address_of(daemon)
        assert listening(daemon) == {"127.0.0.1"}


async def test_nothing_is_served_there_without_the_key(panel_file, lan):
    with Daemon(panel_file, "--bench", "--lan", lan) as daemon:
        daemon.wait_for("On a tablet")
        origin, key = re.search(r"open (\S+)/\?key=(\w+)", "".join(daemon.lines)).groups()
        assert (key, listening(daemon)) == (key_of(daemon), {"127.0.0.1", lan})
        jar = aiohttp.CookieJar(unsafe=True)
        async with aiohttp.ClientSession(
            origin, headers={"Origin": origin}, cookie_jar=jar
        ) as http:

            async def statuses(query):
                pages = ("/", "/window.html", "/main.js", "/live", "/x")
                found = [(await http.get(it + query)).status for it in pages]
                return [*found, (await http.post("/picture" + query, json={})).status]

            for query in ("", "?key=", "?key=é", f"?key={key[:-1]}"):
                assert await statuses(query) == [403] * 6
            assert (await http.get(f"/?key={key}")).status == 200
            # The cookie that came with that gives the scripts, and nothing of the panels.
            assert await statuses("") == [200, 200, 200, 403, 403, 403]
            [cookie] = jar
            assert (await http.get(f"/live?key={cookie.value}")).status == 403
            assert (await http.get(f"/?key={key}", headers={"Host": "other"})).status == 403
            async with http.ws_connect(f"/live?key={key}") as page:
                assert (await page.receive_json(timeout=30))["boards"][0]["name"] == "p"


@pytest.mark.parametrize("written", ["0.0.0.0", "8.8.8.8", "224.0.0.1", "", "tablet", "::"])
def test_an_address_outside_a_home_network_is_refused(written):
    with pytest.raises(ValueError, match=r"Give this PC's own"):
        chooser.lan_address(written)


def test_auto_takes_the_default_route_only_if_that_is_private(monkeypatch):
    class Probe(socket.socket):
        def connect(self, _):
            if not own:
                raise OSError

        def getsockname(self):
            return own, 1

    monkeypatch.setattr(chooser.socket, "socket", Probe)
    own = "192.168.1.20"
    assert chooser.lan_address("auto") == own
    for own, words in ("8.8.4.4", "not an address on a home network"), (None, "no home network"):  # noqa: B007
        with pytest.raises(ValueError, match=words):
            chooser.lan_address("auto")


def test_it_needs_the_page(panel_file):
    refused = pitlink("run", panel_file, "--bench", "--lan", "127.0.0.2", "--web", "off")
    assert (refused.returncode, "--lan needs the page" in refused.stderr) == (1, True)
