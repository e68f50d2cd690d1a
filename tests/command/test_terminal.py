import re

from config.terminal import Display


def test_the_bar_counts_units_from_its_first_frame(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    display = Display()
    display.show_progress(0, 5, "transfer")
    display.close()
    assert set(re.findall(r"\d+/\d+", capsys.readouterr().err)) == {"0/5"}
