"""What runs inside a child process."""

import os
import signal
import ssl
from itertools import count

from aira_chat.api_client.http import Api
from aira_chat.context import Context
from aira_chat.store.ledger import Ledger

MOMENTS = ("claimed", "sent", "recorded")


def own_context(settings, today=None):
    ssl.create_default_context = lambda **_: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = Context(settings)
    if today:
        context.today = lambda: today
    return context


def die_at(moment, number):
    """Has this process killed at that moment of the write request of that number."""
    requests, send, record = count(), Api.send, Ledger.record
    current = None

    def die_if(now):
        if (now, current) == (moment, number):
            os.kill(os.getpid(), signal.SIGKILL)

    def sending(api, payload):
        nonlocal current
        current = next(requests)
        die_if("claimed")
        answer = send(api, payload)
        die_if("sent")
        return answer

    def recording(*arguments):
        record(*arguments)
        die_if("recorded")

    Api.send, Ledger.record = sending, recording
