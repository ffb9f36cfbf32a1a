"""`fminimax serve`."""

import signal
import socket
import subprocess
import sys

from support.webserver import HTTP, analysed

from fminimax import solve
from fminimax.games import nim


def test_the_command(cli, tmp_path):
    (tmp_path / "rules.py").write_text("from fminimax.games import nim\ngame = nim(heaps=(1, 2))\n")
    solve(nim(heaps=(1, 2)), (3, 2), engine="python").save(tmp_path / "nim.fmx")
    command = [sys.executable, "-m", "fminimax", "serve", tmp_path / "rules.py", "--from", tmp_path / "nim.fmx"]
    command += ["--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[1].rstrip("/")
            assert url.startswith("http://127.0.0.1:") and server.stdout.readline().endswith("?game=rules.py\n")
            assert analysed(url, game="rules.py")["done"]["move"] == "a1"
            with HTTP.stream("POST", f"{url}/api/analysis", json={"game": "othello"}) as running:
                lines = running.iter_lines()
                next(lines)
                server.send_signal(signal.SIGINT)
                assert not any('"done"' in line for line in lines)
            assert server.wait(60) == 130 and server.stderr.read().strip() == "Stopped."
        finally:
            server.kill()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in cli("serve", "--port", taken.getsockname()[1], status=2).stderr
    assert "needs the game" in cli("serve", "--from", "nim.fmx", status=2).stderr
