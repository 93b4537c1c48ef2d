"""Real processes, really stopped."""

import signal
import subprocess
import sys
import time

import pytest

import pamkit
from keeping.materials import unpack

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

FIT = "fit hpam1 answers.csv --threads 1"
# Checkpoints come often, and Ctrl-C works even if the tests were started with it ignored.
PROGRAM = """
import signal, sys, pamkit.cli, pamkit.sampling.fitting
pamkit.sampling.fitting.CHECKPOINT_SECONDS = 0.01
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(pamkit.cli.main())
"""


def stopped(number, folder, close_log=False):
    """Signal an endless fit once it has saved some sweeps; return its status and its notices."""
    arguments = f"{FIT} --sweeps 100000000 --checkpoint c -o m.pamkit".split()
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM, *arguments], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            while not ((folder / "c").exists() and unpack(folder / "c")[0]["sweeps"]):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.02)
            if close_log:
                process.stderr.close()
            process.send_signal(number)
            return process.wait(120), "" if close_log else process.stderr.read()
        finally:
            process.kill()


def assert_resumes_to_the_same_bits(command, folder):
    line = f"{FIT} --sweeps {unpack(folder / 'c')[0]['sweeps'] + 15}"
    assert "Going on from sweep" in command(f"{line} --checkpoint c -o resumed")[2]
    command(f"{line} -o whole")
    assert (folder / "resumed").read_bytes() == (folder / "whole").read_bytes()


def test_ctrl_c_keeps_the_work_even_if_it_also_stopped_the_reader_of_the_log(command, folder):
    assert stopped(signal.SIGINT, folder, close_log=True)[0] == 130
    assert pamkit.load("m.pamkit").run.sweeps == unpack(folder / "c")[0]["sweeps"]
    assert_resumes_to_the_same_bits(command, folder)


def test_sigterm_keeps_the_work_beside_an_existing_file(command, folder):
    (folder / "m.pamkit").write_text("precious")
    status, notices = stopped(signal.SIGTERM, folder)
    assert status == 130
    assert "m-partial.pamkit" in notices
    assert "Traceback" not in notices
    assert (folder / "m.pamkit").read_text() == "precious"
    assert pamkit.load("m-partial.pamkit").run.sweeps > 0
    assert_resumes_to_the_same_bits(command, folder)


def test_a_killed_fit_resumes(command, folder):
    assert stopped(signal.SIGKILL, folder)[0] == -signal.SIGKILL
    assert_resumes_to_the_same_bits(command, folder)
