"""A real Jupyter kernel for tests. It listens on loopback, and runs the code of this tree."""

import os
from contextlib import contextmanager
from pathlib import Path

from jupyter_client import KernelManager

ROOT = Path(__file__).parents[2]
SECONDS = 120


class Kernel:
    """`manager.interrupt_kernel()` is the stop button, and `client` reads the messages."""

    def __init__(self, manager, client):
        self.manager = manager
        self.client = client

    def start(self, code):
        """Send a cell, without waiting for it. This gives the id that `messages` takes."""
        return self.client.execute(code)

    def messages(self, cell, seconds=SECONDS):
        """Each output of a cell as it comes, until the cell ends: its content, with its `type`."""
        while True:
            message = self.client.get_iopub_msg(timeout=seconds)
            if message["parent_header"].get("msg_id") != cell:
                continue
            if message["content"].get("execution_state") == "idle":
                return
            if message["msg_type"] not in ("status", "execute_input"):
                yield {"type": message["msg_type"], **message["content"]}

    def run(self, code):
        """The outputs of a cell, which must not raise."""
        outputs = list(self.messages(self.start(code)))
        for output in outputs:
            assert output["type"] != "error", "\n".join(output["traceback"])
        return outputs

    def shown(self, code):
        """The value of a cell's last line, by MIME type. The cell must print nothing else."""
        outputs = self.run(code)
        assert not [output for output in outputs if output["type"] == "stream"], outputs
        (result,) = (output for output in outputs if output["type"] == "execute_result")
        return result["data"]


@contextmanager
def started(folder):
    """A fresh kernel that works in this folder, and reads none of the user's IPython profile."""
    env = {**os.environ, "IPYTHONDIR": str(folder), "PYTHONPATH": str(ROOT)}
    env.pop("MPLBACKEND", None)
    manager = KernelManager(ip="127.0.0.1", connection_file=str(folder / "kernel.json"))
    manager.start_kernel(cwd=str(folder), env=env)
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(SECONDS)
        yield Kernel(manager, client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
