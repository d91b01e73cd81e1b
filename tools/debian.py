"""Fetches from another suite of Debian than this machine's, and leaves the machine's apt alone."""

import subprocess
from pathlib import Path

_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def debian_mirror() -> str:
    """The one that this machine's own apt uses."""
    wanted = ["Label: Debian", "Component: main"]
    mirrors = output_of("apt-get", "indextargets", "--format", "$(REPO_URI)", *wanted).split()
    if not mirrors:
        raise RuntimeError("apt knows no Debian mirror here. On Debian, run `apt-get update` first")
    return mirrors[0]


def private_apt(state: Path, kind: str, suite: str) -> list[str]:
    """The options for an apt that knows only that suite, and keeps its state in an empty folder."""
    state.chmod(0o755)  # Run as root, apt downloads as a user of its own.
    for folder in ("lists/partial", "archives/partial", "parts"):
        (state / folder).mkdir(parents=True)
    (state / "status").touch()
    source = f"{kind} [signed-by={_KEYRING}] {debian_mirror()} {suite} main\n"
    (state / "sources.list").write_text(source)
    settings = {
        "Dir::State": state,
        "Dir::State::status": state / "status",
        "Dir::Cache": state,
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "parts",
        "Dir::Etc::Preferences": state / "preferences",
        "Dir::Etc::PreferencesParts": state / "parts",
    }
    lines = [f'{key} "{value}";' for key, value in settings.items()]
    # The system's hooks act on the system's own state, and some empty its download folder.
    lines += [f"#clear APT::Update::Post-Invoke{kind};" for kind in ("", "-Success")]
    (state / "apt.conf").write_text("\n".join(lines) + "\n")
    options = ["--config-file", str(state / "apt.conf")]
    output_of("apt-get", *options, "update", "--error-on=any")
    return options
