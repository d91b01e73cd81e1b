"""The virtual board of `run --virtual` follows each edit of its file."""

import re
import shutil

from tests.support import TRAINER
from tests.support.daemon import Daemon


def test_a_virtual_board_is_built_anew_only_when_its_parts_change(tmp_path):
    shutil.copy(TRAINER, path := tmp_path / "trainer.toml")

    def replace(old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    with Daemon(path, "--virtual", "--bench") as daemon:
        daemon.wait_for("is live")
        replace('format = ".3f"', 'format = ".2f"')
        daemon.wait_for("Applied")
        assert not daemon.said("built anew")
        # On the old board this switch would now read as on, and a sync would tell the sim so.
        replace("[switch.battery]", "[switch.master]\ninvert = true")
        daemon.wait_for("is live", 2)
        first, second = re.findall(r"is live on (\S+)", "".join(daemon.lines))
        assert first != second
