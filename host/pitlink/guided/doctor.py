"""What `pitlink doctor` finds out about ports and sims."""

import asyncio
import ipaddress
import socket
from collections.abc import Mapping, Sequence

import psutil

from pitlink import sims
from pitlink.config.model import Board
from pitlink.contract.board import BoardEvent, BoardJoined
from pitlink.contract.notices import Notice, Severity
from pitlink.contract.sim import Phase, SimEvent, SimState
from pitlink.link.endpoint import examine
from pitlink.link.hub import Hub
from pitlink.link.joysticks import SdlError
from pitlink.link.joysticks.discovery import complaint, plugged_in
from pitlink.link.matching import (
    explain,
    mismatch,
    outdated,
    psram_clash,
    shared_name,
    warnings,
)
from pitlink.link.serial import known
from pitlink.link.serial.errors import PortError
from pitlink.link.serial.ports import canonical

SIM_PATIENCE = 3.0
_JOYSTICK_PATIENCE = 3.0

Address = tuple[str, int]


async def check_boards(boards: Sequence[Board], named: Sequence[str]) -> list[Notice]:
    scan = known.scan(named)
    ports = [*{canonical(port): port for port in named}.values(), *scan.known]
    files = {it.name: it for it in boards if it.has_hardware and not it.is_joystick}
    findings = [Notice(scan.complaint)] if scan.complaint else []
    ports_of: dict[str, list[str]] = {}
    for port, hello in zip(ports, await asyncio.gather(*map(examine, ports)), strict=True):
        if isinstance(hello, PortError):
            findings.append(Notice(explain(hello, port, None, files), Severity.ERROR))
            continue
        ports_of.setdefault(hello.name, []).append(port)
        findings += [Notice(explain(it, port, hello.name, files)) for it in warnings(port, hello)]
        if old := outdated(port, hello):
            findings.append(Notice(explain(old, port, hello.name, files), Severity.ERROR))
        elif files and (
            fault := mismatch(port, hello, files) or psram_clash(hello, files[hello.name])
        ):
            findings.append(Notice(fault, Severity.ERROR))
        else:
            text = (
                f"`{hello.name}` answers on {port}: {hello.mcu}, firmware {hello.firmware}, "
                f"MicroPython {hello.micropython}"
            )
            findings.append(Notice(text, Severity.INFO))
    faults = [shared_name(name, found) for name, found in ports_of.items() if len(found) > 1]
    absent = [f"the board `{name}`" for name in files if name not in ports_of]
    faults += [
        f"{what} was not found. Plug it in, and give its port with --port"
        for what in absent or ([] if ports or boards else ["a board"])
    ]
    findings += [Notice(text, Severity.ERROR) for text in faults]
    findings += await _check_joysticks([it for it in boards if it.is_joystick])
    return findings + [Notice(known.left_alone_text(usb)) for usb in scan.left_alone]


async def _check_joysticks(boards: Sequence[Board]) -> list[Notice]:
    try:
        devices = await asyncio.to_thread(plugged_in) if boards else []
    except SdlError as error:
        return [Notice(str(error), Severity.ERROR)]
    findings = []
    for board in boards:
        absent = complaint(board, devices)
        findings += [Notice(absent.text, Severity.ERROR)] if absent else await _try_joystick(board)
    return findings


async def _try_joystick(board: Board) -> list[Notice]:
    """It is opened as for a flight, which shows any input or force that it lacks."""
    findings: list[Notice] = []
    has_answered = asyncio.Event()

    def hear(event: BoardEvent) -> None:
        if isinstance(event, BoardJoined):
            is_silent = board.layout.readers and not event.positions
            silent = ". It has not yet said where its controls stand" if is_silent else ""
            findings.append(Notice(f"`{board.name}` is on {event.port}{silent}", Severity.INFO))
            has_answered.set()
        elif isinstance(event, Notice):
            findings.append(event)

    running = asyncio.create_task(Hub([board]).run(hear))
    try:
        await asyncio.wait_for(has_answered.wait(), _JOYSTICK_PATIENCE)
    except TimeoutError:
        findings.append(Notice(f"the joystick of `{board.name}` does not answer", Severity.ERROR))
    running.cancel()
    await asyncio.wait([running])
    return findings


async def check_sims(addresses: Mapping[str, Address], all_needed: bool) -> list[Notice]:
    """Unless all are needed, one sim that answers is enough."""
    answers = await asyncio.gather(*(_ask(name, *address) for name, address in addresses.items()))
    findings = []
    for (name, (host, port)), state in zip(addresses.items(), answers, strict=True):
        dialect = sims.dialects()[name]
        if state:
            text = f"{dialect.title} answers at {host}:{port}, and is {state.phase}"
            findings.append(Notice(text, Severity.INFO))
        elif all_needed or not any(answers):
            text = f"{dialect.title} is not listening at {host}:{port}. {dialect.setup}"
            findings.append(Notice(text, Severity.ERROR))
        findings += _exposure(name, host, port, answers=state is not None)
    return findings


async def _ask(name: str, host: str, port: int) -> SimState | None:
    """A client reports its sim as loading until the first values have come, so that is believed
    only if it lasts."""
    answers: list[SimState] = []
    settled: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def hear(event: SimEvent) -> None:
        if isinstance(event, SimState) and event.phase is not Phase.AWAY and not settled.done():
            answers.append(event)
            if event.phase is not Phase.LOADING:
                settled.set_result(None)

    running = asyncio.create_task(sims.connect(name, host, port).run(hear))
    await asyncio.wait([settled], timeout=SIM_PATIENCE)
    running.cancel()
    await asyncio.wait([running])
    return answers[-1] if answers else None


def _exposure(name: str, host: str, port: int, answers: bool) -> list[Notice]:
    """Read from this PC's own table of sockets, so that no other address is contacted."""
    dialect = sims.dialects()[name]
    try:
        listening = _listening_addresses(port)
    except psutil.AccessDenied:  # macOS shows the table only to root.
        text = f"it takes administrator rights to see whether {dialect.title} is open to others"
        return [Notice(text)] if answers else []
    except (OSError, RuntimeError) as error:
        text = f"cannot see whether {dialect.title} is open to others: {error}"
        return [Notice(text)] if answers else []
    exposed = sorted(ip for ip in listening if not _is_loopback(ip))
    if not exposed:
        if answers and not listening and not _is_loopback(host):
            text = (
                f"{dialect.title} on {host} is open to the network, with no password. "
                "Keep to a network that you trust, or reach it through an SSH tunnel"
            )
            return [Notice(text)]
        return []
    listener = dialect.title if answers else f"a program on {dialect.title}'s port"
    text = (
        f"{listener} is open to the network: it listens on {', '.join(exposed)}, port {port}, "
        "where anyone can control it. Block that port in the firewall"
    )
    if dialect.can_keep_to_loopback:
        text += f", or keep it to this PC. {dialect.setup}"
    return [Notice(text)]


def _listening_addresses(port: int) -> set[str]:
    return {
        entry.laddr.ip
        for entry in psutil.net_connections("inet")
        if entry.laddr
        and entry.laddr.port == port
        and not entry.raddr
        and (entry.type == socket.SOCK_DGRAM or entry.status == psutil.CONN_LISTEN)
    }


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
