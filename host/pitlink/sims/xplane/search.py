"""Finds datarefs and commands by words. Only the web API can list them."""

import asyncio
import contextlib

import aiohttp
from pydantic import BaseModel
from yarl import URL

from pitlink.contract.ranking import ranked
from pitlink.contract.sim import Match, Wanted
from pitlink.sims.xplane import names
from pitlink.sims.xplane.web_api import read_body

_LONGEST_LIST = 16 << 20


class _Named(BaseModel):
    name: str
    value_type: str = ""
    description: str = ""


class _SearchListing(BaseModel):
    data: list[_Named]


def _matches(listing: bytes, commands: bool) -> list[Match]:
    found = []
    for it in _SearchListing.model_validate_json(listing).data:
        with contextlib.suppress(ValueError):
            (names.command if commands else names.dataref)(it.name)
            match = Match.bare(it.name, it.description or it.value_type)
            if commands:
                match = match._replace(toml=f"{{ command = {match.toml} }}", kind="button")
            found.append(match)
    return found


def _fields(match: Match) -> list[str]:
    return [match.name.rpartition("/")[2], match.description, match.name]


async def search(
    host: str, port: int, words: str, limit: int, wanted: Wanted = None
) -> list[Match]:
    root = URL.build(scheme="http", host=host, port=port, path="/api")
    async with aiohttp.ClientSession(headers={"Accept": "application/json"}) as http:

        async def listed(path: str) -> list[Match]:
            with contextlib.suppress(aiohttp.ClientError, OSError, ValueError):
                async with http.get(root / path, allow_redirects=False) as response:
                    listing = await read_body(response, _LONGEST_LIST)
                return await asyncio.to_thread(_matches, listing, "commands" in path)
            return []

        found = await listed("v1/datarefs")
        found += [] if wanted == "output" else await listed("v2/commands")
    return (await asyncio.to_thread(ranked, found, words, _fields))[:limit]
