"""Make Ctrl-C work while compiled code runs. Python itself hears it only when that returns."""

import os
import signal
import socket
import threading

from netspace_cli.printing import notice

INTERRUPTED = 130
_PATIENCE_SECONDS = 1.2


def watch_for_ctrl_c() -> None:
    """End the process if Python has not heard a Ctrl-C soon after it was pressed.

    That loses no more than a kill does: a store rolls back, and an output keeps its old contents.
    """
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return  # as in a background job, which ignores it
    heard = threading.Event()
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach(), warn_on_full_buffer=False)

    def hear(*_: object) -> None:
        heard.set()
        raise KeyboardInterrupt

    def watch() -> None:
        while signal.SIGINT not in receiver.recv(1):
            pass
        if not heard.wait(_PATIENCE_SECONDS):
            notice("interrupted")
            os._exit(INTERRUPTED)

    signal.signal(signal.SIGINT, hear)
    threading.Thread(target=watch, daemon=True).start()
